// The two sides of a change, opened for a patch to read.
#pragma once

#include "common/review/review.h"
#include "fsreader/patch.h"

// Where one side's bytes are.
typedef struct {
    const char *target;
    os_file file;
    uint64_t start;
} side_source;

// `file` points into it, so it stays where it is.
typedef struct {
    side_source old, new;
    patch_file file;
    bool baseline_is_gone; // then there is only the draft's side
} change_sides;

#define SCOPED_SIDES __attribute__((cleanup(sides_close))) change_sides
#define NO_SIDES ((change_sides){.old.file = OS_NONE, .new.file = OS_NONE})

// The old side of a rename's creation is the file that was deleted.
SB_RESULT sides_open(draft_files *files, const sb_change *change, const review_note *note,
                     change_sides *sides);
void sides_close(change_sides *sides);
