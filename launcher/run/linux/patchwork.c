#include "launcher/run/linux/patchwork.h"

#include "common/base/digest.h"
#include "common/os/dir.h"
#include "common/os/linux/native.h"
#include "common/paths/path.h"
#include "launcher/run/linux/overlay.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

enum { PIECES_MAX = 2048, CLONE = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC };

// The kernel does not let a user namespace look beneath the mounts that it has inherited.
bool patchwork_is_needed(const char *directory)
{
    OS_SCOPED os_handle alone = open_tree(AT_FDCWD, directory, CLONE);
    return alone < 0 && errno == EINVAL;
}

static SB_RESULT add_file(const char *real, const char *place)
{
    OS_SCOPED os_handle file = OS_NONE;
    struct stat status;
    SB_TRY(linux_opened(open_tree(AT_FDCWD, real, CLONE | AT_SYMLINK_NOFOLLOW), real, &file));
    LINUX_TRY(fstat(file, &status), "examine", real);
    if (!S_ISREG(status.st_mode))
        return SB_OK;
    LINUX_TRY(mknod(place, S_IFREG, 0), "create", real);
    LINUX_TRY(move_mount(file, "", AT_FDCWD, place, MOVE_MOUNT_F_EMPTY_PATH), "mount", real);
    return SB_OK;
}

static SB_RESULT add_entries(const char *real, const char *place, size_t *pieces);

static SB_RESULT add_directory(const char *real, const char *place, size_t *pieces)
{
    OS_SCOPED os_handle tree = OS_NONE;
    struct statfs volume;
    LINUX_TRY(mkdir(place, 0755), "create", real);
    // The host's processes and devices stay out, as they do at /proc and /dev.
    LINUX_TRY(statfs(real, &volume), "examine", real);
    if (volume.f_type == PROC_SUPER_MAGIC || volume.f_type == DEVPTS_SUPER_MAGIC)
        return SB_OK;
    if (patchwork_is_needed(real))
        return add_entries(real, place, pieces);
    SB_TRY(overlay_read_only(real, &tree));
    LINUX_TRY(move_mount(tree, "", AT_FDCWD, place, MOVE_MOUNT_F_EMPTY_PATH), "mount", real);
    return SB_OK;
}

static SB_RESULT add_entry(os_dir dir, const os_entry *entry, const char *real, const char *place,
                           size_t *pieces)
{
    SB_SCOPED_ARENA arena = {0};
    const char *target;
    real = path_join(&arena, real, entry->name);
    place = path_join(&arena, place, entry->name);
    if (entry->kind == OS_DIRECTORY)
        return add_directory(real, place, pieces);
    if (entry->kind != OS_SYMLINK)
        return add_file(real, place);
    SB_TRY(os_read_link(&arena, dir, entry->name, &target));
    LINUX_TRY(symlink(target, place), "create", real);
    return SB_OK;
}

static SB_RESULT add_entries(const char *real, const char *place, size_t *pieces)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries entries;
    SB_TRY(os_open_root(real, &dir));
    SB_TRY(os_list(&arena, dir, &entries));
    if ((*pieces += entries.count) > PIECES_MAX)
        return error_new(SB_LIMIT, "the directories on the way to them have over %d entries", PIECES_MAX);
    // What the caller cannot open is of no use to a run.
    SB_EACH(entry, entries)
        SB_TRY(error_unless(error_unless(add_entry(dir, entry, real, place, pieces), SB_NOT_FOUND),
                            SB_PERMISSION));
    return SB_OK;
}

static SB_RESULT assemble(const char *directory, os_handle *tree)
{
    SB_SCOPED_ARENA arena = {0};
    const char *place = id_new(&arena);
    SB_TRY(add_directory(directory, place, &(size_t){0}));
    SB_TRY(linux_opened(open_tree(AT_FDCWD, place, CLONE | AT_RECURSIVE), directory, tree));
    struct mount_attr sealed = {.attr_set = MOUNT_ATTR_RDONLY};
    LINUX_TRY(mount_setattr(*tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &sealed, sizeof sealed), "protect",
              directory);
    return SB_OK;
}

sb_error patchwork_make(const char *directory, os_handle *tree)
{
    sb_error error = assemble(directory, tree);
    return error ? error_remedy(
                       error_wrap(error, SB_POLICY, "%s has mounts in it, and cannot be exposed", directory),
                       "Allow only the directories in it that the command needs. `findmnt` lists the mounts.")
                 : SB_OK;
}
