#include "launcher/run/linux/renames.h"

#include "common/os/linux/native.h"
#include "common/os/linux/seccomp.h"
#include "common/os/volume.h"
#include "common/paths/path.h"
#include "launcher/run/linux/lift.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

// Newer than the headers that we build with. The first keeps a signal from interrupting a call that
// we have taken up; the second switches to init on the same core.
#define WAIT_KILLABLE (1UL << 5)
#define SET_FLAGS SECCOMP_IOW(4, __u64)
enum { SYNCHRONOUS_WAKE_UP = 1 };

// One of a rename's two names, as init reaches it.
typedef struct {
    os_dir parent;
    const char *name;
    char path[PATH_MAX];
} rename_end;

os_handle renames_intercept(void)
{
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, &seccomp_renames);
    if (listener < 0 && errno == EINVAL)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &seccomp_renames);
    if (listener >= 0)
        ioctl((int)listener, SET_FLAGS, SYNCHRONOUS_WAKE_UP);
    return listener < 0 ? OS_NONE : listener;
}

static bool read_path(pid_t caller, uint64_t address, rename_end *end)
{
    // In two pieces, since the page after the text's own may not be there.
    size_t first = PATH_MAX - address % PATH_MAX;
    struct iovec local = {end->path, PATH_MAX};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): addresses in another process
    struct iovec remote[] = {{(void *)address, first}, {(void *)(address + first), PATH_MAX - first}};
    ssize_t got = process_vm_readv(caller, &local, 1, remote, 2, 0);
    if (got <= 0 || !memchr(end->path, 0, (size_t)got))
        return false;
    for (size_t size = strlen(end->path); size > 1 && end->path[size - 1] == '/';)
        end->path[--size] = 0;
    end->name = path_name(end->path);
    return *end->name;
}

static bool locate(pid_t caller, int base, uint64_t address, rename_end *end)
{
    char link[64];
    if (!read_path(caller, address, end))
        return false;
    (void)snprintf(link, sizeof link, base == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", caller, base);
    OS_SCOPED os_dir start = *end->path == '/' ? OS_NONE : open(link, O_PATH | O_DIRECTORY | O_CLOEXEC);
    const char *parent = end->name == end->path ? "." : end->name == end->path + 1 ? "/" : end->path;
    if (parent == end->path)
        end->path[end->name - end->path - 1] = 0;
    // /proc/self would be init's own.
    struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC, .resolve = RESOLVE_NO_MAGICLINKS};
    end->parent = syscall(SYS_openat2, start, parent, &how, sizeof how);
    return end->parent != OS_NONE;
}

static bool is_directory(const rename_end *end)
{
    os_status status;
    return !os_status_at(end->parent, end->name, &status) && status.kind == OS_DIRECTORY;
}

// True if the rename has been done. Only trying it tells whether the overlay would refuse.
static bool attempt(const struct seccomp_notif *call, rename_end *from, rename_end *to)
{
    const __u64 *argument = call->data.args;
    bool plain = call->data.nr == SYS_rename;
    unsigned flags = call->data.nr == SYS_renameat2 ? (unsigned)argument[4] : 0;
    if (!locate((pid_t)call->pid, plain ? AT_FDCWD : (int)argument[0], argument[plain ? 0 : 1], from) ||
        (!is_directory(from) && !(flags & RENAME_EXCHANGE)) ||
        !locate((pid_t)call->pid, plain ? AT_FDCWD : (int)argument[2], argument[plain ? 1 : 3], to))
        return false;
    if (renameat2(from->parent, from->name, to->parent, to->name, flags) == 0)
        return true;
    if (errno != EXDEV || !os_same_mount(from->parent, to->parent))
        return false;
    if (is_directory(from))
        sb_ignore(lift_directory(from->parent, from->name));
    if (flags & RENAME_EXCHANGE && is_directory(to))
        sb_ignore(lift_directory(to->parent, to->name));
    return false;
}

void renames_serve(os_handle listener)
{
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
        return;
    rename_end from, to;
    from.parent = to.parent = OS_NONE;
    bool done = attempt(&call, &from, &to);
    os_close(&from.parent);
    os_close(&to.parent);
    errors_release();
    struct seccomp_notif_resp reply = {.id = call.id, .flags = done ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}
