#include "launcher/run/fence/linux/broker.h"

#include "common/os/linux/native.h"
#include "common/paths/path.h"
#include "common/store/copies.h"
#include "launcher/run/fence/linux/family.h"
#include "launcher/run/linux/notices.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum { IO_PRIORITY_OF_PROCESS = 1 };

void broker_answer(const broker_call *call, long result)
{
    struct seccomp_notif_resp reply = {.id = call->notice.id};
    if (result == CALL_GOES_ON)
        reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else if (result < 0)
        reply.error = (int)result;
    else
        reply.val = result;
    if (result != CALL_IS_ANSWERED)
        ioctl(call->listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

long broker_give(const broker_call *call, os_handle given, bool close_on_exec)
{
    struct seccomp_notif_addfd gift = {.id = call->notice.id,
                                       .flags = SECCOMP_ADDFD_FLAG_SEND,
                                       .srcfd = (uint32_t)given,
                                       .newfd_flags = close_on_exec ? O_CLOEXEC : 0};
    return ioctl(call->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift) < 0 ? -errno : CALL_IS_ANSWERED;
}

// As kill takes it: a process, the caller's own group, or another group. Never all that there are.
static long aimed_at(int target)
{
    bool ours = target > 0 ? family_has(target)
                           : !target || (target < -1 && target > INT_MIN && family_has_group(-target));
    return ours ? CALL_GOES_ON : -ESRCH;
}

static long aimed_at_process(int target)
{
    return target < 0 ? -ESRCH : aimed_at(target);
}

// A link out of the view would let a file be written where the drafter's watches do not see it.
static long note_link(const broker_call *call)
{
    SB_SCOPED_ARENA arena = {0};
    bool noted = mknod(path_join(&arena, call->own, COPY_LINKED), S_IFREG | 0600, 0) == 0 || errno == EEXIST;
    return noted ? CALL_GOES_ON : -errno;
}

static long decide(const broker_call *call)
{
    const __u64 *argument = call->notice.data.args;
    switch (call->notice.data.nr) {
    case SYS_open:
    case SYS_openat:
        return opens_serve(call);
    case SYS_ioctl:
        return (uint32_t)argument[1] == TIOCGPTPEER ? opens_serve_terminal(call)
                                                    : metadata_check_request(call);
    case SYS_socket:
        return sockets_create(call);
    case SYS_listen:
        return sockets_listen(call);
    case SYS_connect:
        return sockets_connect(call);
    case SYS_link:
    case SYS_linkat:
        return note_link(call);
    case SYS_setsid: // they come here so that they stop when the run is being ended
    case SYS_setpgid:
        return CALL_GOES_ON;
    case SYS_kill:
        return aimed_at((int)argument[0]);
    case SYS_fcntl:
        return aimed_at((int)argument[2]);
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
    case SYS_prlimit64:
    case SYS_sched_setaffinity:
    case SYS_sched_setattr:
    case SYS_sched_setparam:
    case SYS_sched_setscheduler:
        return aimed_at_process((int)argument[0]);
    case SYS_setpriority:
        return (int)argument[0] == PRIO_PROCESS ? aimed_at_process((int)argument[1]) : -EPERM;
    case SYS_ioprio_set:
        return (int)argument[0] == IO_PRIORITY_OF_PROCESS ? aimed_at_process((int)argument[1]) : -EPERM;
    default:
        return metadata_serve(call);
    }
}

bool broker_serve(os_handle listener, const char *own)
{
    broker_call call = {listener, own};
    bool more;
    if (notices_take(listener, &call.notice, &more))
        broker_answer(&call, decide(&call));
    errors_release();
    return more;
}
