// Finding, reading and removing drafts. Each lives in drafts/WORKSPACE_ID/DRAFT_ID, and the lock on
// that directory is its lease.
#pragma once

#include "common/store/change_set.h"
#include "common/store/site.h"

#define DRAFT_CONTENT "content"     // new files, each at its path
#define DRAFT_BASELINES "baselines" // the old bytes of changed text files, end to end
#define DRAFT_FLUSHED "flushed"     // exists once all the rest is on the disk
#define DRAFT_SCRATCH "scratch"     // the launcher's, during a run
#define DRAFT_ATTEMPT "attempt"     // the plan of the last commit that was rolled back
// Writes to package caches, where the system cannot keep them in memory.
#define DRAFT_CACHES "caches" // in DRAFT_SCRATCH

// A commit links a file of this size or more instead of copying it, and so may change its time.
#define DRAFT_LINK_MIN SB_MIB

typedef struct {
    const char *id;
    os_dir shelf; // the directory that it is in
    os_dir dir;
    sb_draft_header header;
    change_list changes;
} sb_draft;

#define SCOPED_DRAFT __attribute__((cleanup(draft_close))) sb_draft
#define NO_DRAFT ((sb_draft){.shelf = OS_NONE, .dir = OS_NONE})

// The ids of a workspace's sealed drafts.
SB_RESULT drafts_list(sb_arena *arena, os_dir drafts, const char *workspace_id, sb_texts *ids);
// Opens it, sealed or not, and reads nothing. SB_NOT_FOUND if there is none.
SB_RESULT draft_open(os_dir drafts, const char *workspace_id, const char *id, sb_draft *draft);
// Opens the sealed draft with this id in any workspace, or with "" this workspace's only one.
SB_RESULT draft_find(sb_arena *arena, const sb_site *site, os_dir drafts, const char *id, sb_draft *draft);
// Takes the lease, waiting for it.
SB_RESULT draft_lock(sb_draft *draft);
// Reads the header, and the changes if asked. SB_DAMAGED also if a restart caught it unflushed.
SB_RESULT draft_read(sb_arena *arena, sb_draft *draft, bool with_changes);
// SB_DAMAGED unless a file of the content is as it was sealed.
SB_RESULT draft_check_content(const sb_change *change, const os_status *status);
// Words a failure to use the draft's files as damage, with its remedy.
SB_RESULT draft_damaged(const sb_draft *draft, sb_error cause);
SB_RESULT draft_remove(sb_draft *draft);
void draft_close(sb_draft *draft);
