// Landlock can give a run all of /proc and /dev/pts or nothing, and they hold the host's command lines and
// terminals. So it gives nothing, and init opens what is the run's own. Any other open goes on, for Landlock
// to judge.
#include "common/base/text.h"
#include "common/os/linux/native.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "launcher/run/fence/linux/broker.h"
#include "launcher/run/fence/linux/family.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

enum { KEPT_FLAGS = O_ACCMODE | O_NONBLOCK | O_NOFOLLOW };

static long number_in(sb_arena *arena, const char *label, const char *file, unsigned process,
                      const char *name)
{
    SB_SCOPED_BUFFER text = {0};
    if (os_slurp(arena_format(arena, "/proc/%u/%s%s", process, file, name), SB_MIB, &text))
        return -1;
    const char *at = strstr(buffer_text(&text), label);
    return at ? strtol(at + strlen(label), NULL, 10) : -1;
}

static const char *without_self(sb_arena *arena, unsigned caller, const char *path)
{
    const char *own = path_below("self", path), *thread = path_below("thread-self", path);
    if (!own && !thread)
        return path;
    long process = number_in(arena, "\nTgid:", "status", caller, "");
    return own ? arena_format(arena, "%ld/%s", process, own)
               : arena_format(arena, "%ld/task/%u/%s", process, caller, thread);
}

// The process is checked after the open, which is tied to it and not to its number.
static long open_in_proc(const broker_call *call, const char *path, int flags)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir proc = OS_NONE;
    if (flags & O_ACCMODE || os_open_root("/proc", &proc))
        return CALL_GOES_ON;
    path = without_self(&arena, call->notice.pid, path);
    struct open_how how = {.flags = (flags & KEPT_FLAGS) | O_CLOEXEC | O_NOCTTY,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
    OS_SCOPED os_file file = syscall(SYS_openat2, proc, path, &how, sizeof how);
    if (file == OS_NONE)
        return CALL_GOES_ON;
    if (*path >= '0' && *path <= '9' && !family_has((pid_t)strtol(path, NULL, 10)))
        return -ENOENT;
    return broker_give(call, file, flags & O_CLOEXEC);
}

static long terminal_behind(sb_arena *arena, unsigned process, const char *descriptor)
{
    return number_in(arena, "\ntty-index:", "fdinfo/", process, descriptor);
}

// Whoever holds a terminal's master side has made it: the run can get none of the host's.
static bool holds_master(unsigned process, long terminal)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir descriptors = OS_NONE;
    os_entries entries = {0};
    if (terminal < 0 || os_open_root(arena_format(&arena, "/proc/%u/fd", process), &descriptors) ||
        os_list(&arena, descriptors, &entries))
        return false;
    SB_EACH(entry, entries)
        if (terminal_behind(&arena, process, entry->name) == terminal)
            return true;
    return false;
}

// It is checked again once it is open, and so keeps its number.
static long open_terminal(const broker_call *call, long terminal, int flags)
{
    SB_SCOPED_ARENA arena = {0};
    if (!holds_master(call->notice.pid, terminal))
        return CALL_GOES_ON;
    OS_SCOPED os_file file =
        open(arena_format(&arena, "/dev/pts/%ld", terminal), (flags & KEPT_FLAGS) | O_CLOEXEC | O_NOCTTY);
    return file != OS_NONE && holds_master(call->notice.pid, terminal)
               ? broker_give(call, file, flags & O_CLOEXEC)
               : CALL_GOES_ON;
}

long opens_serve_terminal(const broker_call *call)
{
    SB_SCOPED_ARENA arena = {0};
    const __u64 *argument = call->notice.data.args;
    long terminal = terminal_behind(&arena, call->notice.pid, arena_format(&arena, "%d", (int)argument[0]));
    return open_terminal(call, terminal, (int)argument[2]);
}

long opens_serve(const broker_call *call)
{
    SB_SCOPED_ARENA arena = {0};
    bool based = call->notice.data.nr == SYS_openat;
    const __u64 *argument = call->notice.data.args;
    int base = based ? (int)argument[0] : AT_FDCWD, flags = (int)argument[based + 1];
    char given[PATH_MAX], start[PATH_MAX] = "";
    if (caller_read_path(call, argument[based], given) ||
        (*given != '/' && (base == AT_FDCWD || !caller_name_of(call, base, start))))
        return CALL_GOES_ON;
    const char *whole = *start ? start : given;
    if (!text_starts_with(whole, "/proc") && !text_starts_with(whole, "/dev/pts/"))
        return CALL_GOES_ON;
    const char *path = path_tidy(&arena, path_join(&arena, start, given));
    const char *in_proc = path_below("/proc", path), *terminal = path_below("/dev/pts", path);
    if (in_proc && *in_proc)
        return open_in_proc(call, in_proc, flags);
    return terminal && *terminal >= '0' && *terminal <= '9'
               ? open_terminal(call, strtol(terminal, NULL, 10), flags)
               : CALL_GOES_ON;
}
