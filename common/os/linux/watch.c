#include "common/os/watch.h"

#include "common/os/linux/native.h"

#include <stdio.h>
#include <sys/inotify.h>

enum { APPEARS = IN_CREATE | IN_MOVED_TO };

sb_error os_watch_begin(os_handle *watch)
{
    return linux_opened(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "a watch", watch);
}

sb_error os_watch_add(os_handle watch, os_dir dir)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", (int)dir);
    LINUX_TRY(inotify_add_watch(watch, path, APPEARS | IN_MODIFY | IN_ONLYDIR), "watch", "a directory");
    return SB_OK;
}

static os_report report_of(uint32_t mask)
{
    return mask & (IN_ISDIR | IN_Q_OVERFLOW) ? OS_NEW_DIRECTORY : mask & APPEARS ? OS_NEW_FILE : OS_WRITTEN;
}

sb_error os_watch_take(os_handle watch, os_watch_listener listener, void *context)
{
    _Alignas(struct inotify_event) char block[16 * 1024];
    ssize_t size = read(watch, block, sizeof block);
    if (size < 0 && errno != EAGAIN)
        return linux_error("read", "a watch");
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(block + at);
        if (event->len || event->mask & IN_Q_OVERFLOW)
            listener(context, event->len ? event->name : "", report_of(event->mask));
        at += (ssize_t)(sizeof *event + event->len);
    }
    return SB_OK;
}
