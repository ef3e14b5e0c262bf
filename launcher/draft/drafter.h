// The drafter's requests, and what it holds between them.
#pragma once

#include "common/store/draft.h"
#include "common/wire/serve.h"
#include "launcher/draft/copy/copy.h"
#include "launcher/draft/git/indexes.h"
#include "launcher/draft/git_config.h"
#include "launcher/draft/guard.h"
#include "launcher/draft/live.h"

// From the view's plan until its draft is sealed.
typedef struct open_run {
    struct open_run *next;
    sb_arena arena;
    sb_draft draft;
    struct named_draft *named; // the one that it adds to
    change_list earlier;       // what that changes already
    bool throwaway;            // its changes are only listed
    sb_live *live;
    sb_rules rules;
    const char *fingerprint;
    sb_survey survey;
    bool repository_signs;
    bool would_sign; // git would sign commits outside, and has no key inside
    held_indexes indexes;
    bool git_file_is_plain; // `.git` in its content is about the file, not about the second root
    bool git_file_skipped;  // the run changed that file, and the draft cannot have that
    bool git_root_is_aside;
    run_guard guard;
    bool needs_copy;
    sb_copy *copy; // its view, unless that is an overlay
    enum { STAGE_RUNNING, STAGE_AHEAD, STAGE_FINISHED } stage;
    sb_bytes view;             // its key, if the view was or is to be built ahead
    workspace_edition edition; // what its view remembers; zeros if nothing, or nothing that is known
    os_file written;           // by a file tool
    bool over;
} open_run;

typedef struct sb_drafter {
    sb_site site;
    git_caller git;
    uint32_t caller_umask;
    os_dir drafts;
    os_dir cache;
    layer_facts layer;
    copy_store copies;
    open_run *runs;
    struct named_draft *named;
    sb_live *lives;
    bool lasting; // its host has more than one run for it
} sb_drafter;

// runs.c
SB_RESULT drafter_plan_view(const sb_call *call);
SB_RESULT drafter_seal(const sb_call *call);
SB_RESULT drafter_abandon(const sb_call *call);
// With an empty draft and a survey. It is dropped again unless the caller clears its `over`.
SB_RESULT run_without_command(sb_drafter *drafter, const sb_plan_view *request, open_run **run);
open_run *run_find(const sb_drafter *drafter, const char *run_id);
// Work that no reply has to wait for. `leaving` also gives up the runs that were never sealed.
void drafter_tidy(sb_drafter *drafter, bool leaving);

// writes.c
SB_RESULT drafter_begin_write(const sb_call *call);
SB_RESULT drafter_write_piece(const sb_call *call);

// explain.c
SB_RESULT drafter_explain(const sb_call *call);

// shelf.c
SB_RESULT drafter_list_drafts(const sb_call *call);
SB_RESULT drafter_list_changes(const sb_call *call);
SB_RESULT drafter_keep(const sb_call *call);
SB_RESULT drafter_discard(const sb_call *call);
// Those of the changes that are files, each at its path in the directory.
SB_RESULT drafter_flush_files(os_dir content, change_list changes);
SB_RESULT drafter_send_changes(const sb_call *call, const sb_draft *draft);
