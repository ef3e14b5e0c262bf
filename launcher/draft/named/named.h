// Named drafts. A run in one is an ordinary run with a draft of its own, over the named draft's content.
// Sealing it adds a checkpoint, and costs what the run changed, however much the draft holds.
//
// 1. The log of checkpoints is the draft. A run's files are on the disk before the log names them.
// 2. The content follows the log, by renames. That can be interrupted and repeated.
// 3. Only the holder of the lock changes either; while a run holds the lease, only that run does.
#pragma once

#include "launcher/draft/drafter.h"

// What the drafter remembers of one, so that it reads only the checkpoints that are new.
typedef struct named_draft {
    struct named_draft *next;
    sb_arena arena;
    char name[SB_ID_MAX + 1];
    sb_draft draft; // without checkpoints, it does not exist yet
    os_dir lease;
    os_dir content;
    size_t flushed;        // checkpoints that are known to be on the disk
    bool behind;           // its content has yet to follow this process's last checkpoint
    bool mountable;        // its last run here had an overlay
    sb_texts closed_paths; // for now they have their true modes, which keep their owner out
    sb_arena closed_arena;
    int64_t dressed; // the start of the last survey that its directories' modes were held against
} named_draft;

// ---- lease.c

// Makes the draft ready for the run, which has its survey, and keeps others out. SB_BUSY if one is in it.
SB_RESULT named_begin(sb_drafter *drafter, open_run *run, const char *name);
// What a copy has to show of it.
copy_base named_base(open_run *run);
// Accepts a run that has no named draft.
void named_end(open_run *run);
// Tells the launcher of the draft's content, if it has any yet.
void named_describe(sb_arena *arena, const sb_drafter *drafter, const char *name, sb_view_plan *plan);
// Work that no reply has to wait for.
void named_tidy(sb_drafter *drafter, bool leaving);

// ---- recheck.c

// After a change of policy: withholds from runs what is hidden now, and marks what is denied or held.
SB_RESULT named_recheck(const sb_site *site, open_run *run);

// ---- rejudge.c

// Adds to a sealed run's changes the earlier ones that it has made held, ignored or no longer ignored.
SB_RESULT named_rejudge(const sb_site *site, open_run *run);

// ---- accumulate.c

// Makes a sealed run the next checkpoint, unless it is to be thrown away. `reply` borrows the draft, with
// only what this run changed in it.
SB_RESULT named_accumulate(open_run *run, sb_draft *reply);

// ---- follow.c

// Unless it is to be `mountable`, only the files are put at their paths.
SB_RESULT named_follow(const sb_site *site, named_draft *named, bool mountable);

// ---- modes.c

// For the length of a run, gives every entry of the content the mode that the run should see.
SB_RESULT named_close_modes(named_draft *named, const sb_survey *survey);
SB_RESULT named_open_modes(named_draft *named);
// The same after a drafter was killed in between.
SB_RESULT named_recover_modes(named_draft *named);
