#include "common/os/volume.h"

#include "common/os/linux/native.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

enum { ZFS_MAGIC = 0x2fc12fc1, STAMP_TRIES = 25000 };
#define BCACHEFS_MAGIC 0xca451a4eL

sb_error os_identity(sb_arena *arena, os_dir dir, sb_bytes *identity)
{
    os_status status;
    SB_TRY(os_status_of(dir, &status));
    SB_SCOPED_BUFFER bytes = {0};
    buffer_add(&bytes, &status.inode, sizeof status.inode);
    buffer_add(&bytes, &status.birth, sizeof status.birth);

    // The handle adds the inode's generation, which tells a reused number from the old one.
    struct file_handle *handle = arena_alloc(arena, sizeof *handle + MAX_HANDLE_SZ);
    handle->handle_bytes = MAX_HANDLE_SZ;
    int mount;
    if (name_to_handle_at(dir, "", handle, &mount, AT_EMPTY_PATH) == 0)
        buffer_add(&bytes, handle->f_handle, handle->handle_bytes);
    else if (status.birth == 0)
        return error_wrap(linux_error("identify", "the directory"), SB_UNSUPPORTED,
                          "its file system has neither file handles nor birth times");
    *identity = (sb_bytes){arena_copy(arena, bytes.data, bytes.size), bytes.size};
    return SB_OK;
}

bool os_same_mount(os_dir a, os_dir b)
{
    struct statx one, other;
    return statx(a, "", AT_EMPTY_PATH, STATX_MNT_ID, &one) == 0 &&
           statx(b, "", AT_EMPTY_PATH, STATX_MNT_ID, &other) == 0 && one.stx_mnt_id == other.stx_mnt_id &&
           one.stx_dev_minor == other.stx_dev_minor;
}

static long type_of(os_dir dir)
{
    struct statfs volume;
    return fstatfs(dir, &volume) == 0 ? volume.f_type : 0;
}

// A ctime in whole seconds betrays ext4's small inodes. A container's overlay keeps new files on a local
// disk.
static bool has_kernel_clock(os_dir dir, bool only_new_files)
{
    os_status status;
    long type = type_of(dir);
    bool local = type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
                 type == TMPFS_MAGIC || type == F2FS_SUPER_MAGIC ||
                 (only_new_files && type == OVERLAYFS_SUPER_MAGIC);
    return local && !os_status_of(dir, &status) && status.ctime % SB_SECOND != 0;
}

bool os_same_clock(os_dir a, os_dir b)
{
    return has_kernel_clock(a, false) && has_kernel_clock(b, true);
}

static bool ext4_has_journal(os_dir dir)
{
    struct stat status;
    char path[512], device[256] = {0}, task[16] = {0};
    if (fstat(dir, &status) < 0)
        return false;
    (void)snprintf(path, sizeof path, "/sys/dev/block/%u:%u", major(status.st_dev), minor(status.st_dev));
    if (readlink(path, device, sizeof device - 1) < 0)
        return false;
    (void)snprintf(path, sizeof path, "/sys/fs/ext4/%s/journal_task", basename(device));
    OS_SCOPED os_file file = open(path, O_RDONLY | O_CLOEXEC);
    return file != OS_NONE && read(file, task, sizeof task - 1) > 0 && strncmp(task, "<none>", 6) != 0;
}

bool os_is_durable(os_dir dir)
{
    long type = type_of(dir);
    return type == EXT4_SUPER_MAGIC
               ? ext4_has_journal(dir)
               : type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC || type == F2FS_SUPER_MAGIC ||
                     type == ZFS_MAGIC || type == BCACHEFS_MAGIC;
}

sb_error os_stamp(os_file stamp, int64_t after, int64_t *now)
{
    for (int tries = 0; tries < STAMP_TRIES; tries++) {
        os_status status;
        LINUX_TRY(futimens(stamp, NULL), "touch", "the stamp file");
        SB_TRY(os_status_of(stamp, &status));
        *now = status.ctime;
        if (*now > after)
            return SB_OK;
        // Before Linux 6.13, file times move only with the scheduler's tick.
        if (tries > 0)
            nanosleep(&(struct timespec){0, 100000}, NULL);
    }
    return error_remedy(error_new(SB_IO, "the system clock went backwards"), "Try again.");
}
