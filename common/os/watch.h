// Word from the kernel that directories have changed.
#pragma once

#include "common/os/handle.h"

// The handle becomes readable when there is something to take.
SB_RESULT os_watch_begin(os_handle *watch);
// Reports entries that appear in the directory or are written. Adding it again does nothing.
SB_RESULT os_watch_add(os_handle watch, os_dir dir);

// `name` is "" if reports were lost.
typedef void (*os_watch_listener)(void *context, const char *name, bool appeared);
SB_RESULT os_watch_take(os_handle watch, os_watch_listener listener, void *context);
