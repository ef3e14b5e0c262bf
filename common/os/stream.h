// Byte streams between processes. They may be pipes or sockets, blocking or not.
#pragma once

#include "common/os/handle.h"

enum { OS_FOREVER = -1, OS_WAIT_MAX = 8 };

// The streams that this process was started with: 0, 1, 2 and those that its host added.
os_handle os_inherited(int number);
SB_RESULT os_pipe(os_handle *reading, os_handle *writing);
// Waits for at least one byte; zero bytes is the end.
SB_RESULT os_receive(os_handle stream, void *into, size_t size, size_t *got);
// SB_CLOSED if nobody reads any more.
SB_RESULT os_send(os_handle stream, sb_bytes bytes);
// Sets `ready` to the index of a stream with bytes or an end to read, or to -1 when time is up.
// Skips OS_NONE.
SB_RESULT os_wait_readable(const os_handle *streams, size_t count, int timeout_ms, int *ready);
// Reads a file that the caller named, which may be a pipe. SB_LIMIT if it is over `limit` bytes.
SB_RESULT os_slurp(const char *path, size_t limit, sb_buffer *content);
// Creates or empties a file that the caller named, for os_send.
SB_RESULT os_open_output(const char *path, os_handle *stream);
// Whether a file could be created or replaced under this name. It changes nothing.
SB_RESULT os_check_output(const char *directory, const char *name);
