#include "common/os/dir.h"

#include "common/base/text.h"
#include "common/os/linux/native.h"
#include "common/os/system.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum { DIRECTORY_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC };

sb_error os_resolve(sb_arena *arena, const char *path, const char **real)
{
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return linux_error("find", path);
    *real = arena_text(arena, resolved);
    return SB_OK;
}

sb_error os_open_root(const char *path, os_dir *opened)
{
    return linux_opened(open(path, DIRECTORY_FLAGS), path, opened);
}

// Flushed, since a journal is worth nothing if power loss can take its directory.
static SB_RESULT make_private(const char *path)
{
    if (mkdir(path, 0700) < 0)
        return errno == EEXIST ? SB_OK : linux_error("create", path);
    OS_SCOPED os_dir made = OS_NONE;
    LINUX_TRY(chmod(path, 0700), "set the mode of", path);
    SB_TRY(os_open_root(path, &made));
    LINUX_TRY(fsync(made), "flush", path);
    return SB_OK;
}

sb_error os_make_private_root(const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        SB_TRY(make_private(arena_copy(&arena, path, (size_t)(slash - path))));
    return make_private(path);
}

static SB_RESULT open_short(os_dir dir, const char *path, uint64_t resolve, os_dir *opened)
{
    struct open_how how = {.flags = DIRECTORY_FLAGS,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | resolve};
    return linux_opened(syscall(SYS_openat2, dir, *path ? path : ".", &how, sizeof how), path, opened);
}

static SB_RESULT open_long(os_dir dir, const char *path, uint64_t resolve, os_dir *opened)
{
    OS_SCOPED os_dir reached = OS_NONE;
    while (strnlen(path, PATH_MAX) == PATH_MAX) {
        char piece[PATH_MAX];
        const char *cut = memrchr(path, '/', PATH_MAX);
        if (!cut)
            break;
        *(char *)mempcpy(piece, path, (size_t)(cut - path)) = 0;
        OS_SCOPED os_dir previous = os_take(&reached);
        SB_TRY(open_short(dir, piece, resolve, &reached));
        dir = reached;
        path = cut + 1;
    }
    return open_short(dir, path, resolve, opened);
}

sb_error os_open_beneath(os_dir dir, const char *path, os_dir *opened)
{
    return open_long(dir, path, RESOLVE_NO_XDEV, opened);
}

sb_error os_open_mounted(os_dir dir, const char *path, os_dir *opened)
{
    return open_long(dir, path, 0, opened);
}

sb_error os_open_above(os_dir dir, os_dir *opened)
{
    return linux_opened(openat(dir, "..", DIRECTORY_FLAGS), "..", opened);
}

static os_kind kind_of(unsigned type)
{
    return type == DT_REG   ? OS_FILE
           : type == DT_DIR ? OS_DIRECTORY
           : type == DT_LNK ? OS_SYMLINK
                            : OS_SPECIAL;
}

// Wraps around, as unsigned numbers do, for times that a hostile command set centuries away.
static int64_t nanoseconds(struct statx_timestamp time)
{
    return (int64_t)((uint64_t)time.tv_sec * SB_SECOND + time.tv_nsec);
}

static SB_RESULT read_status(os_dir dir, const char *name, int flags, os_status *status)
{
    struct statx native;
    *status = (os_status){OS_ABSENT};
    if (statx(dir, name, flags | AT_NO_AUTOMOUNT, STATX_BASIC_STATS | STATX_BTIME, &native) < 0)
        return errno == ENOENT ? SB_OK : linux_error("examine", name);
    *status = (os_status){
        .kind = kind_of(IFTODT(native.stx_mode)),
        .mode = native.stx_mode & 07777,
        .links = native.stx_nlink,
        .foreign = ((uint64_t)native.stx_uid << 32 | native.stx_gid) != os_caller_id(),
        .mounted = native.stx_attributes & STATX_ATTR_MOUNT_ROOT,
        .size = native.stx_size,
        .inode = native.stx_ino,
        .device = (uint64_t)native.stx_dev_major << 32 | native.stx_dev_minor,
        .birth = native.stx_mask & STATX_BTIME ? nanoseconds(native.stx_btime) : 0,
        .mtime = nanoseconds(native.stx_mtime),
        .ctime = nanoseconds(native.stx_ctime),
    };
    return SB_OK;
}

sb_error os_status_at(os_dir dir, const char *name, os_status *status)
{
    return read_status(dir, name, AT_SYMLINK_NOFOLLOW, status);
}

sb_error os_status_of(os_handle handle, os_status *status)
{
    return read_status(handle, "", AT_EMPTY_PATH, status);
}

static SB_RESULT add_entry(sb_arena *arena, os_dir dir, const struct dirent64 *native, os_entries *entries)
{
    if (strcmp(native->d_name, ".") == 0 || strcmp(native->d_name, "..") == 0)
        return SB_OK;
    os_status status = {.kind = kind_of(native->d_type)};
    if (native->d_type == DT_UNKNOWN)
        SB_TRY(os_status_at(dir, native->d_name, &status));
    if (status.kind != OS_ABSENT)
        SB_PUSH(arena, entries, (os_entry){arena_text(arena, native->d_name), native->d_ino, status.kind});
    return SB_OK;
}

sb_error os_list(sb_arena *arena, os_dir dir, os_entries *entries)
{
    _Alignas(struct dirent64) char block[16 * 1024];
    *entries = (os_entries){0};
    LINUX_TRY(lseek(dir, 0, SEEK_SET), "list", "a directory");
    for (ssize_t size; (size = getdents64(dir, block, sizeof block)) != 0;) {
        if (size < 0 && errno == ENOENT)
            break; // removed while it was open
        LINUX_TRY(size, "list", "a directory");
        for (char *at = block; at < block + size; at += ((struct dirent64 *)at)->d_reclen)
            SB_TRY(add_entry(arena, dir, (struct dirent64 *)at, entries));
    }
    if (entries->count > 1)
        qsort(entries->items, entries->count, sizeof(os_entry), text_order);
    return SB_OK;
}

const bool os_has_symlinks = true;
const bool os_moves_directories_in_use = true;

sb_error os_read_link(sb_arena *arena, os_dir dir, const char *name, const char **target)
{
    char content[PATH_MAX];
    ssize_t size = readlinkat(dir, name, content, sizeof content);
    if (size < 0 && errno == EINVAL)
        errno = ENOENT; // no longer a link
    LINUX_TRY(size, "read the link", name);
    *target = arena_copy(arena, content, (size_t)size);
    return SB_OK;
}

sb_error os_make_dir(os_dir dir, const char *name)
{
    LINUX_TRY(mkdirat(dir, name, 0700), "create", name);
    return SB_OK;
}

sb_error os_make_link(os_dir dir, const char *name, const char *target)
{
    LINUX_TRY(symlinkat(target, dir, name), "create", name);
    return SB_OK;
}

sb_error os_add_name(os_dir from_dir, const char *from, os_dir to_dir, const char *to)
{
    LINUX_TRY(linkat(from_dir, from, to_dir, to, 0), "link", from);
    return SB_OK;
}

static SB_RESULT move(os_dir from_dir, const char *from, os_dir to_dir, const char *to, unsigned flags)
{
    if (renameat2(from_dir, from, to_dir, to, flags) == 0)
        return SB_OK;
    if (errno != EINVAL)
        return linux_error("move", to);
    errno = EOPNOTSUPP;
    return linux_error("atomically swap", to);
}

sb_error os_publish_no_replace(os_dir from_dir, const char *from, os_dir to_dir, const char *to)
{
    return move(from_dir, from, to_dir, to, RENAME_NOREPLACE);
}

const bool os_can_exchange = true;

sb_error os_exchange(os_dir a_dir, const char *a, os_dir b_dir, const char *b)
{
    return move(a_dir, a, b_dir, b, RENAME_EXCHANGE);
}

sb_error os_publish_replacing(os_dir dir, const char *from, const char *to)
{
    return move(dir, from, dir, to, 0);
}

sb_error os_remove(os_dir dir, const char *name, os_kind kind)
{
    if (unlinkat(dir, name, kind == OS_DIRECTORY ? AT_REMOVEDIR : 0) < 0 && errno != ENOENT)
        return linux_error("remove", name);
    return SB_OK;
}

sb_error os_set_mode_at(os_dir dir, const char *name, uint32_t mode)
{
    LINUX_TRY(fchmodat(dir, name, mode, AT_SYMLINK_NOFOLLOW), "set the mode of", name);
    return SB_OK;
}

sb_error os_set_time_at(os_dir dir, const char *name, int64_t mtime)
{
    struct timespec times[] = {{0, UTIME_OMIT}, linux_timespec(mtime)};
    LINUX_TRY(utimensat(dir, name, times, AT_SYMLINK_NOFOLLOW), "set the time of", name);
    return SB_OK;
}
