// Word from the kernel that directories have changed.
#pragma once

#include "common/os/handle.h"

// The handle becomes readable when there is something to take.
SB_RESULT os_watch_begin(os_handle *watch);
// Reports entries that appear in the directory or are written. Adding it again does nothing.
SB_RESULT os_watch_add(os_handle watch, os_dir dir);

// Lost reports come as a new directory named "".
typedef enum { OS_WRITTEN, OS_NEW_FILE, OS_NEW_DIRECTORY } os_report;
typedef void (*os_watch_listener)(void *context, const char *name, os_report report);
SB_RESULT os_watch_take(os_handle watch, os_watch_listener listener, void *context);
