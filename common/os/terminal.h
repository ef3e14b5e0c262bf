// The person's terminal, which only a host touches.
#pragma once

#include "common/os/handle.h"

bool os_is_terminal(os_handle stream);
// Whether this process may read from it and change its settings without being stopped.
bool os_terminal_is_ours(os_handle stream);
// Leaves both alone if the stream is not a terminal.
void os_terminal_size(os_handle stream, uint64_t *rows, uint64_t *columns);
// Passes every key on as it is, until os_terminal_restore.
void os_terminal_raw(os_handle stream);
void os_terminal_restore(void);
void os_terminal_drop_typed_keys(os_handle stream);
