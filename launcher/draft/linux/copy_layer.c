#include "common/os/attributes.h"
#include "common/os/linux/native.h"
#include "launcher/draft/layer.h"

#include <linux/magic.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/statfs.h>

enum { ZFS_MAGIC = 0x2fc12fc1 };
#define BCACHEFS_MAGIC 0xca451a4eL

// A tmpfs, for one, keeps its times when a file is written through a mapping that has been read first.
layer_records layer_what_is_recorded(os_dir dir)
{
    static const long exact[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,    F2FS_SUPER_MAGIC,
                                 ZFS_MAGIC,        BCACHEFS_MAGIC,  OVERLAYFS_SUPER_MAGIC};
    struct statfs volume = {0};
    fstatfs(dir, &volume);
    for (size_t i = 0; i < SB_COUNT(exact); i++)
        if (volume.f_type == exact[i])
            return LAYER_RECORDS_ALL;
    return LAYER_RECORDS_NOTHING;
}

sb_error layer_read_record(os_dir dir, const char *name, const os_status *status, bool anew, uint64_t *record)
{
    (void)dir, (void)name, (void)anew;
    *record = (uint64_t)status->ctime;
    return SB_OK;
}

// layer_reset_directory undoes all that a run can do to one.
bool layer_can_reuse(os_dir parent, os_dir dir, bool replaced)
{
    (void)parent, (void)dir, (void)replaced;
    return true;
}

bool layer_should_measure(os_dir dir, const sb_policy *policy, layer_gauge *gauge)
{
    (void)dir, (void)policy, (void)gauge;
    return true;
}

sb_error layer_admit_runs(const char *view_path, os_dir view, os_dir dir, bool packages)
{
    (void)view_path, (void)view, (void)dir, (void)packages;
    return SB_OK;
}

// The default ACL decides the modes of new files. The copy's file system may have no ACLs.
sb_error layer_reset_directory(os_dir original, os_dir dir)
{
    SB_SCOPED_ARENA arena = {0};
    os_legacy legacy;
    SB_TRY(os_clear_attributes(dir));
    if (original != OS_NONE && !os_read_legacy(&arena, original, &legacy))
        sb_ignore(os_apply_legacy(&(os_legacy){.acl = legacy.acl}, dir, OS_DIRECTORY));
    return SB_OK;
}

// That a file was written through a mapping is reported when it is closed, which a command can put off until
// after its death.
sb_error layer_watch(os_handle watch, os_dir dir, int *number)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", (int)dir);
    *number = inotify_add_watch((int)watch, path, IN_ALL_EVENTS & ~(IN_ACCESS | IN_CLOSE_NOWRITE));
    LINUX_TRY(*number, "watch", "a directory");
    return SB_OK;
}

bool layer_grants_follow_files(void)
{
    return false;
}
