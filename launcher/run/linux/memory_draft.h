// A small draft is written to a tmpfs, whose size the kernel enforces, and goes to the disk after the run.
#pragma once

#include "common/os/dir.h"
#include "common/wire/messages.h"

typedef struct {
    os_dir memory; // stands in for the draft's directory; OS_NONE if the run writes to the disk
    os_dir disk;
    int64_t measure_at;
    sb_denial verdict; // has a code once a limit is passed
} memory_draft;

bool memory_draft_suits(const sb_view_plan *plan);
// From the skeleton's base, before the view is mounted. It does nothing if the plan has no `draft_bytes`, or
// if the kernel's tmpfs cannot carry an overlay.
SB_RESULT memory_draft_begin(const sb_view_plan *plan, memory_draft *draft);
// The drafter cannot see it, so init does the polling. A denial without a code means that no limit is passed.
sb_denial memory_draft_check(memory_draft *draft, sb_arena *arena, const sb_view_plan *plan);
// Once the command is dead. The disk gets all of it, or with a verdict nothing.
SB_RESULT memory_draft_save(memory_draft *draft, sb_arena *arena, const sb_view_plan *plan);
