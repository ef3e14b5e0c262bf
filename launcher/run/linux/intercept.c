#include "launcher/run/linux/intercept.h"

#include "common/os/linux/native.h"
#include "common/os/linux/seccomp.h"
#include "common/os/volume.h"
#include "common/paths/path.h"
#include "launcher/run/linux/adopt.h"
#include "launcher/run/linux/lift.h"
#include "launcher/run/linux/notices.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum { HOPS_MAX = 40 };

// A path in a call, as init reaches it.
typedef struct {
    os_dir parent;
    const char *name;
    char path[PATH_MAX];
} call_path;

// Set by the command's process while it still runs on init's memory.
static bool watches_writes;

os_handle intercept_begin(bool writes)
{
    watches_writes = writes;
    return notices_begin(writes ? &seccomp_writes : &seccomp_renames);
}

static bool read_path(pid_t caller, uint64_t address, call_path *end)
{
    if (!notices_read_path(caller, address, end->path))
        return false;
    for (size_t size = strlen(end->path); size > 1 && end->path[size - 1] == '/';)
        end->path[--size] = 0;
    end->name = path_name(end->path);
    return *end->name;
}

static bool open_parent(os_dir start, call_path *end)
{
    const char *parent = end->name == end->path ? "." : end->name == end->path + 1 ? "/" : end->path;
    if (parent == end->path)
        end->path[end->name - end->path - 1] = 0;
    // /proc/self would be init's own.
    struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC, .resolve = RESOLVE_NO_MAGICLINKS};
    end->parent = syscall(SYS_openat2, start, parent, &how, sizeof how);
    return end->parent != OS_NONE;
}

static bool locate(pid_t caller, int base, uint64_t address, call_path *end)
{
    char link[64];
    if (!read_path(caller, address, end))
        return false;
    (void)snprintf(link, sizeof link, base == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", caller, base);
    OS_SCOPED os_dir start = *end->path == '/' ? OS_NONE : open(link, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return open_parent(start, end);
}

static bool follow_links(call_path *end)
{
    for (int hops = 0; hops < HOPS_MAX; hops++) {
        char target[PATH_MAX];
        ssize_t size = readlinkat(end->parent, end->name, target, sizeof target - 1);
        if (size < 0)
            return true;
        *(char *)mempcpy(end->path, target, (size_t)size) = 0;
        end->name = path_name(end->path);
        OS_SCOPED os_dir start = os_take(&end->parent);
        if (!open_parent(start, end))
            break;
    }
    return false;
}

static bool is_directory(const call_path *end)
{
    os_status status;
    return !os_status_at(end->parent, end->name, &status) && status.kind == OS_DIRECTORY;
}

// Opens, changes of mode or time, and links.
static void prepare_change(const struct seccomp_notif *call, call_path *file)
{
    int number = call->data.nr;
    bool based =
        number == SYS_openat || number == SYS_fchmodat || number == SYS_utimensat || number == SYS_linkat;
    bool links = number == SYS_link || number == SYS_linkat;
    bool writes = number == SYS_open || number == SYS_openat || number == SYS_creat || number == SYS_truncate;
    if (locate((pid_t)call->pid, based ? (int)call->data.args[0] : AT_FDCWD, call->data.args[based], file) &&
        (links || follow_links(file)))
        sb_ignore(adopt_file(file->parent, file->name, writes));
}

// True if the rename has been done. Only trying it tells whether the overlay would refuse.
static bool attempt_rename(const struct seccomp_notif *call, call_path *from, call_path *to)
{
    const __u64 *argument = call->data.args;
    bool plain = call->data.nr == SYS_rename;
    unsigned flags = call->data.nr == SYS_renameat2 ? (unsigned)argument[4] : 0;
    if (!locate((pid_t)call->pid, plain ? AT_FDCWD : (int)argument[0], argument[plain ? 0 : 1], from))
        return false;
    if (watches_writes)
        sb_ignore(adopt_file(from->parent, from->name, false));
    if ((!is_directory(from) && !(flags & RENAME_EXCHANGE)) ||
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

bool intercept_serve(os_handle listener)
{
    struct seccomp_notif call;
    bool more;
    if (!notices_take(listener, &call, &more))
        return more;
    call_path from, to;
    from.parent = to.parent = OS_NONE;
    bool renames =
        call.data.nr == SYS_rename || call.data.nr == SYS_renameat || call.data.nr == SYS_renameat2;
    bool done = renames && attempt_rename(&call, &from, &to);
    if (!renames)
        prepare_change(&call, &from);
    os_close(&from.parent);
    os_close(&to.parent);
    errors_release();
    struct seccomp_notif_resp reply = {.id = call.id, .flags = done ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
    return true;
}
