// Reads as much of a change's two sides as it takes to tell what kind of patch they need.
#pragma once

#include "common/diff/lines.h"
#include "fsreader/patch.h"

// Text beyond the limits in lines.h counts as binary.
typedef enum { CONTENT_SAME, CONTENT_TEXT, CONTENT_BINARY } content_kind;

typedef struct {
    content_kind kind;
    patch_side before, after; // for text, these read from memory
    line_list before_lines, after_lines;
} patch_content;

// A side where there is nothing must have size 0.
SB_RESULT patch_content_read(sb_arena *arena, patch_side before, patch_side after, patch_content *content);
