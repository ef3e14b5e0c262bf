// Objects in packs, found through indexes of version 2.
#pragma once

#include "common/git/reader.h"

git_type git_pack_read(git_reader *reader, git_id id, sb_buffer *content);
