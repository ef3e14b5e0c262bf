// Modes, owners, times, extended attributes and flags: a run changes those of its own files only.
#include "common/os/linux/native.h"
#include "launcher/run/fence/linux/broker.h"

#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/xattr.h>

typedef enum { MODE, OWNER, SECONDS, MICROSECONDS, NANOSECONDS, SET, REMOVE, LENGTH } change_kind;
typedef enum { BY_PATH, BY_LINK, BY_DESCRIPTOR, BY_BOTH } naming;

typedef struct {
    int number;
    change_kind kind;
    naming named;
    int flags; // which argument has them, if any
} call_form;

static const call_form forms[] = {
    {SYS_chmod, MODE, BY_PATH},
    {SYS_fchmod, MODE, BY_DESCRIPTOR},
    {SYS_fchmodat, MODE, BY_BOTH},
    {SYS_chown, OWNER, BY_PATH},
    {SYS_lchown, OWNER, BY_LINK},
    {SYS_fchown, OWNER, BY_DESCRIPTOR},
    {SYS_fchownat, OWNER, BY_BOTH, 4},
    {SYS_utime, SECONDS, BY_PATH},
    {SYS_utimes, MICROSECONDS, BY_PATH},
    {SYS_futimesat, MICROSECONDS, BY_BOTH},
    {SYS_utimensat, NANOSECONDS, BY_BOTH, 3},
    {SYS_setxattr, SET, BY_PATH},
    {SYS_lsetxattr, SET, BY_LINK},
    {SYS_fsetxattr, SET, BY_DESCRIPTOR},
    {SYS_removexattr, REMOVE, BY_PATH},
    {SYS_lremovexattr, REMOVE, BY_LINK},
    {SYS_fremovexattr, REMOVE, BY_DESCRIPTOR},
    {SYS_truncate, LENGTH, BY_PATH},
};

static int find_target(const broker_call *call, const call_form *form)
{
    const __u64 *argument = call->notice.data.args;
    bool based = form->named == BY_DESCRIPTOR || form->named == BY_BOTH;
    bool sets_times = form->kind == MICROSECONDS || form->kind == NANOSECONDS;
    int base = based ? (int)argument[0] : AT_FDCWD, flags = form->flags ? (int)argument[form->flags] : 0;
    if (form->named == BY_DESCRIPTOR || (based && sets_times && !argument[1]))
        return base < 0 ? -EBADF : caller_find(call, base, "", true);
    char path[PATH_MAX];
    int failure = caller_read_path(call, argument[based], path);
    if (failure || (!*path && !(flags & AT_EMPTY_PATH)))
        return failure ? failure : -ENOENT;
    return caller_find(call, base, path, form->named != BY_LINK && !(flags & AT_SYMLINK_NOFOLLOW));
}

static int set_times(const broker_call *call, change_kind kind, uint64_t address, const char *path)
{
    int64_t given[4];
    if (!address)
        return utimensat(AT_FDCWD, path, NULL, 0);
    if (!caller_read(call, address, given, sizeof *given * (kind == SECONDS ? 2 : 4)))
        return -1;
    if (kind == MICROSECONDS)
        return (int)syscall(SYS_utimes, path, given);
    return (int)(kind == SECONDS ? syscall(SYS_utime, path, given)
                                 : syscall(SYS_utimensat, AT_FDCWD, path, given, 0));
}

static int change_attribute(const broker_call *call, change_kind kind, const __u64 *rest, const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    char name[PATH_MAX];
    if (caller_read_path(call, rest[0], name))
        return -1;
    if (kind == REMOVE)
        return removexattr(path, name);
    errno = E2BIG;
    if (rest[2] > XATTR_SIZE_MAX)
        return -1;
    void *value = arena_alloc(&arena, rest[2] + 1);
    return caller_read(call, rest[1], value, rest[2]) ? setxattr(path, name, value, rest[2], (int)rest[3])
                                                      : -1;
}

// The path stands for the very file that was checked, even if that is a symlink.
static int apply(const broker_call *call, const call_form *form, const char *path)
{
    const __u64 *rest = call->notice.data.args + (form->named == BY_BOTH ? 2 : 1);
    switch (form->kind) {
    case MODE:
        return chmod(path, (mode_t)rest[0]);
    case OWNER:
        return chown(path, (uid_t)rest[0], (gid_t)rest[1]);
    case SET:
    case REMOVE:
        return change_attribute(call, form->kind, rest, path);
    case LENGTH:
        return truncate(path, (off_t)rest[0]);
    default:
        return set_times(call, form->kind, rest[0], path);
    }
}

long metadata_serve(const broker_call *call)
{
    const call_form *form = forms;
    while (form < forms + SB_COUNT(forms) && form->number != call->notice.data.nr)
        form++;
    int found = form < forms + SB_COUNT(forms) ? find_target(call, form) : -ENOSYS;
    if (found < 0)
        return found;
    OS_SCOPED os_handle place = found;
    if (!caller_owns(call, place))
        return -EACCES;
    return apply(call, form, caller_path_to(place, (char[32]){0})) < 0 ? -errno : 0;
}

// Many of the file systems' own requests change a file that is open only for reading.
long metadata_check_request(const broker_call *call)
{
    static const uint32_t harmless[] = {FS_IOC_GETFLAGS, FS_IOC_FSGETXATTR, FS_IOC_GETVERSION,
                                        FS_IOC_FIEMAP,   FICLONE,           FICLONERANGE};
    for (size_t i = 0; i < SB_COUNT(harmless); i++)
        if (harmless[i] == (uint32_t)call->notice.data.args[1])
            return CALL_GOES_ON;
    return -ENOTTY;
}
