// What a file system can promise.
#pragma once

#include "common/os/file.h"

// Bytes that tell this directory from any other, a copy at the same path included, across boots.
SB_RESULT os_identity(sb_arena *arena, os_dir dir, sb_bytes *identity);
// False if a rename from the one to the other is sure to fail. True is no promise.
bool os_same_mount(os_dir a, os_dir b);
// Whether times in `a` and `b` come from one clock at one resolution.
bool os_same_clock(os_dir a, os_dir b);
// Whether it has a journal or copies on write, without which no program can survive power loss.
bool os_is_durable(os_dir dir);

// Touches the file until its ctime is later than `after`. Then whatever had changed when `after`
// was taken has an earlier ctime, and whatever changes from now on has this one or a later one.
SB_RESULT os_stamp(os_file stamp, int64_t after, int64_t *now);
