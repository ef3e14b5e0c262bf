// One line on the terminal for a wait of over half a second. Any other output erases and ends it.
#pragma once

#include "common/wire/channel.h"
#include "host/core/output.h"

// Shows nothing unless `out` is a terminal that this process has to itself.
void progress_begin(sb_output *out, const char *label);
// For sb_channel.waiting.
void progress_wait(sb_channel *channel);
void progress_end(void);

// Adds what moves a terminal's cursor to the next line, unless it is at the start of one.
void progress_add_fresh_line(sb_buffer *text, os_handle terminal);
