// Small helpers over a file's bytes and state.
#pragma once

#include "common/os/file.h"
#include "common/wire/messages.h"

// A whole regular file. SB_LIMIT if it is over `limit` bytes.
SB_RESULT content_load(os_dir dir, const char *name, uint64_t limit, sb_buffer *content);
// Replaces one of the state root's caches. Readers find it whole or missing. Nothing is flushed.
SB_RESULT content_replace(os_dir dir, const char *name, sb_bytes content);
SB_RESULT content_equal(os_file a, os_file b, bool *equal);
// Whether `size` bytes from `start` in the one are the first of the other.
SB_RESULT content_equal_at(os_file a, uint64_t start, os_file b, uint64_t size, bool *equal);

sb_file_state state_of(const os_status *status);
bool state_is_same_inode(const sb_file_state *state, const os_status *status);
// The same inode, and as far as its status can tell the same content and mode. It ignores the ctime,
// which a rename changes.
bool state_is_unchanged(const sb_file_state *state, const os_status *status);
