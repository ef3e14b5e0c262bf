// Starting roles, and what a host knows of its caller.
#pragma once

#include "common/os/handle.h"

typedef intptr_t os_process;

// Executes the open file, with no environment and only these streams, numbered from 0. OS_NONE
// leaves a number closed.
SB_RESULT os_spawn(os_file program, const char *const *argv, const os_handle *streams, size_t count,
                   os_process *process);
// Waits, and says how it ended.
const char *os_reap(sb_arena *arena, os_process process);
// Replaces this process, passing on its standard streams and environment.
SB_RESULT os_become(os_file program, const char *const *argv);

// A host's first call: fills in closed standard streams, and makes a broken pipe an error.
void os_prepare_host(void);
SB_RESULT os_own_path(sb_arena *arena, const char **path);
SB_RESULT os_current_dir(sb_arena *arena, const char **path);
// NULL if it is unset or empty.
const char *os_variable(const char *name);
sb_texts os_environment(sb_arena *arena);
// As the list of local accounts has it, or NULL.
const char *os_account_home(sb_arena *arena);

// From now on, requests to end this process and changes of the terminal's size arrive on a stream.
enum { OS_EVENT_RESIZE = 256 };
SB_RESULT os_watch_events(os_handle *events);
// A signal's number, or OS_EVENT_RESIZE.
SB_RESULT os_next_event(os_handle events, int *event);
// From now on, requests to end this process wait, so that it lives to tell an outcome.
void os_defer_signals(void);
