#include "common/os/watch.h"

#include "common/os/linux/native.h"

#include <stdio.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

enum {
    APPEARS = IN_CREATE | IN_MOVED_TO,
    // A write through a mapping is reported only when the file is closed.
    CHANGES =
        IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_DELETE | IN_MOVED_FROM | IN_DELETE_SELF | IN_MOVE_SELF,
};

sb_error os_watch_begin(os_handle *watch)
{
    return linux_opened(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "a watch", watch);
}

sb_error os_watch_add(os_handle watch, os_dir dir, int *number)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", (int)dir);
    *number = inotify_add_watch(watch, path, APPEARS | CHANGES | IN_ONLYDIR);
    LINUX_TRY(*number, "watch", "a directory");
    return SB_OK;
}

void os_watch_remove(os_handle watch, int number)
{
    inotify_rm_watch(watch, number);
}

static os_report report_of(uint32_t mask)
{
    if (mask & IN_Q_OVERFLOW)
        return OS_REPORTS_LOST;
    return !(mask & APPEARS) ? OS_CHANGED : mask & IN_ISDIR ? OS_NEW_DIRECTORY : OS_NEW_FILE;
}

sb_error os_watch_take(os_handle watch, os_watch_listener listener, void *context)
{
    _Alignas(struct inotify_event) char block[16 * 1024];
    int left;
    LINUX_TRY(ioctl(watch, FIONREAD, &left), "read", "a watch");
    for (ssize_t size; left > 0; left -= (int)size) {
        LINUX_TRY(size = read(watch, block, sizeof block), "read", "a watch");
        for (ssize_t at = 0; at < size;) {
            const struct inotify_event *event = (const struct inotify_event *)(block + at);
            listener(context, event->wd, event->len ? event->name : "", report_of(event->mask));
            at += (ssize_t)(sizeof *event + event->len);
        }
    }
    return SB_OK;
}
