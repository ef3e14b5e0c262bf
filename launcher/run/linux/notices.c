#include "launcher/run/linux/notices.h"

#include "common/os/linux/native.h"

#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

// Newer than the headers that we build with. The first keeps a signal from interrupting a call that
// we have taken up; the second switches to init on the same core.
#define WAIT_KILLABLE (1UL << 5)
#define SET_FLAGS SECCOMP_IOW(4, __u64)
enum { SYNCHRONOUS_WAKE_UP = 1 };

os_handle notices_begin(const struct sock_fprog *filter)
{
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, filter);
    if (listener < 0 && errno == EINVAL)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, filter);
    if (listener >= 0)
        ioctl((int)listener, SET_FLAGS, SYNCHRONOUS_WAKE_UP);
    return listener < 0 ? OS_NONE : listener;
}

bool notices_take(os_handle listener, struct seccomp_notif *notice, bool *more)
{
    struct pollfd state = {listener, POLLIN, 0};
    bool waiting = poll(&state, 1, 0) > 0 && state.revents & POLLIN;
    *more = waiting || !(state.revents & POLLHUP);
    *notice = (struct seccomp_notif){0};
    return waiting && ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, notice) == 0;
}

// To the end of its page first, since the next may not be there.
bool notices_read_path(pid_t caller, uint64_t address, char path[PATH_MAX])
{
    for (size_t done = 0, size = PATH_MAX - address % PATH_MAX; done < PATH_MAX;
         done += size, size = PATH_MAX - done) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
        struct iovec local = {path + done, size}, remote = {(void *)(address + done), size};
        if (process_vm_readv(caller, &local, 1, &remote, 1, 0) != (ssize_t)size)
            return false;
        if (memchr(path + done, 0, size))
            return true;
    }
    errno = ENAMETOOLONG;
    return false;
}
