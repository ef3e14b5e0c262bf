// One change of a draft as hunks, which the reader shows and the writer commits by their ids.
#pragma once

#include "common/diff/hunks.h"
#include "common/store/draft_files.h"

typedef struct {
    sb_arena arena;
    sb_buffer old_text, new_text;
    line_list before, after;
    text_hunks hunks; // none unless each side is a text file or nothing
    bool separable;   // they can be committed one at a time
} change_hunks;

#define SCOPED_HUNKS __attribute__((cleanup(change_hunks_release))) change_hunks

SB_RESULT change_hunks_read(draft_files *files, const sb_change *change, change_hunks *found);
void change_hunks_release(change_hunks *found);

// An id starts with the digits of its path. It stands for the hunk's exact lines and their place in the new
// text, so it lasts while other hunks are committed, and no longer fits once the lines differ.
enum { HUNK_PATH_DIGITS = 8 };
const char *hunk_path_digits(sb_arena *arena, const char *path);
const char *hunk_id(sb_arena *arena, const char *path, const change_hunks *found, const text_hunk *hunk);
