// The two ways in which git compresses.
#pragma once

#include "common/git/reader.h"

// The largest object that is read.
#define GIT_OBJECT_MAX (16 * SB_MIB)

// Replaces the buffer's content with the zlib stream at `offset`. False if that is over `limit` bytes.
bool git_inflate(git_reader *reader, os_file file, uint64_t offset, size_t limit, sb_buffer *content);
// Replaces the buffer's content with what the delta makes of the base.
bool git_delta_apply(sb_bytes base, sb_bytes delta, sb_buffer *result);
