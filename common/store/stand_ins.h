// What a run finds in the place of a hidden path: the committed version of a tracked secret, or git's
// configuration without its credentials. A view's plan carries them as one block of bytes, in tree order.
#pragma once

#include "common/os/dir.h"

typedef struct {
    const char *path;
    os_kind kind;
    uint32_t mode;
    sb_bytes content; // a symlink's is its target; a NUL follows it
} stand_in;

void stand_ins_add(sb_buffer *block, const stand_in *each);
// Takes the first one off what is left of a block, and points into that.
bool stand_ins_next(sb_bytes *rest, stand_in *each);
// Makes it in its parent, where the name has to be free. A directory stays open to its owner.
SB_RESULT stand_in_place(os_dir parent, const stand_in *each);
