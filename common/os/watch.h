// Word from the kernel that directories have changed.
#pragma once

#include "common/os/handle.h"

// The handle becomes readable when there is something to take.
SB_RESULT os_watch_begin(os_handle *watch);
// Reports every change to the directory and its entries under a small positive number. Adding it again
// gives the same one.
SB_RESULT os_watch_add(os_handle watch, os_dir dir, int *number);
void os_watch_remove(os_handle watch, int number);

// OS_CHANGED is all the rest; with the name "" it is about the directory itself.
typedef enum { OS_CHANGED, OS_NEW_FILE, OS_NEW_DIRECTORY, OS_REPORTS_LOST } os_report;
typedef void (*os_watch_listener)(void *context, int number, const char *name, os_report report);
// Takes all that had been reported when it was called.
SB_RESULT os_watch_take(os_handle watch, os_watch_listener listener, void *context);
