// Nothing is watched on Windows, and callers look again instead. A run there works on a copy, which no
// later change to the workspace reaches.
#include "common/os/watch.h"

static SB_RESULT unsupported(void)
{
    return error_new(SB_UNSUPPORTED, "directories are not watched on Windows");
}

sb_error os_watch_begin(os_handle *watch)
{
    *watch = OS_NONE;
    return unsupported();
}

sb_error os_watch_add(os_handle watch, os_dir dir, int *number)
{
    (void)watch, (void)dir;
    *number = 0;
    return unsupported();
}

void os_watch_remove(os_handle watch, int number)
{
    (void)watch, (void)number;
}

sb_error os_watch_take(os_handle watch, os_watch_listener listener, void *context)
{
    (void)watch, (void)listener, (void)context;
    return unsupported();
}
