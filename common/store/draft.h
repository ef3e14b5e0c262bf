// Finding, reading and removing drafts. Each lives in drafts/WORKSPACE_ID/DRAFT_ID, and the lock on
// that directory is its lease. A named draft's id is its name.
#pragma once

#include "common/store/change_set.h"
#include "common/store/site.h"

#define DRAFT_CONTENT "content"     // new files, each at its path
#define DRAFT_BASELINES "baselines" // the old bytes of changed text files, end to end
#define DRAFT_FLUSHED "flushed"     // exists once all the rest is on the disk
#define DRAFT_SCRATCH "scratch"     // the launcher's, during a run
#define DRAFT_ATTEMPT "attempt"     // the plan of the last commit that was rolled back
#define DRAFT_VERSIONS "versions"   // files that are not at their paths; exists once there is a history
#define DRAFT_LAYER_MARK "followed" // how far a named draft's content has followed its history
// Writes to package caches, where the system cannot keep them in memory.
#define DRAFT_CACHES "caches" // in DRAFT_SCRATCH
// Writes to the second root, until the draft is sealed.
#define DRAFT_GIT_LAYER "git" // in DRAFT_SCRATCH

// A commit links a file of this size or more instead of copying it, and so may change its time.
#define DRAFT_LINK_MIN SB_MIB
#define DRAFT_BASELINE_MAX SB_MIB
// Stands for version 0, a file of an unnamed draft's own run, where 0 would mean none.
#define VERSION_FIRST ((uint64_t)1)

typedef struct {
    sb_draft_header header;
    change_list altered;
} sb_checkpoint;

typedef struct {
    const char *id;
    os_dir shelf; // the directory that it is in
    os_dir dir;
    sb_draft_header header;
    change_list changes;
    // Read together with the changes. The header above is the last one's.
    SB_LIST(sb_checkpoint) checkpoints;
    uint64_t log_end;
    sb_digest log_hash;
} sb_draft;

#define SCOPED_DRAFT __attribute__((cleanup(draft_close))) sb_draft
#define NO_DRAFT ((sb_draft){.shelf = OS_NONE, .dir = OS_NONE})

// Whether the text can be a draft's name. No name looks like an unnamed draft's id.
bool draft_is_named(const char *id);
SB_RESULT draft_check_name(const char *name);
// The ids of a workspace's sealed drafts.
SB_RESULT drafts_list(sb_arena *arena, os_dir drafts, const char *workspace_id, sb_texts *ids);
// Opens it, sealed or not, and reads nothing. SB_NOT_FOUND if there is none.
SB_RESULT draft_open(os_dir drafts, const char *workspace_id, const char *id, sb_draft *draft);
// Opens the sealed draft with this id in any workspace, or with "" this workspace's only one.
SB_RESULT draft_find(sb_arena *arena, const sb_site *site, os_dir drafts, const char *id, sb_draft *draft);
// Takes the lease, waiting for it.
SB_RESULT draft_lock(sb_draft *draft);
// SB_BUSY while a run is using this named draft. The caller holds the lock, so none can begin.
SB_RESULT draft_check_idle(const sb_draft *draft);
SB_RESULT draft_busy(const sb_draft *draft) __attribute__((returns_nonnull));
// SB_STALE_APPROVAL unless the revision is "" or the draft's.
SB_RESULT draft_check_revision(const sb_draft *draft, const char *revision);
// For whoever is to commit or revise it: it is this workspace's, at that revision, and idle.
SB_RESULT draft_check_use(const sb_draft *draft, const char *workspace_id, const char *revision);
// Reads the header, and the changes if asked. SB_DAMAGED also if a restart caught it unflushed.
SB_RESULT draft_read(sb_arena *arena, sb_draft *draft, bool with_changes);
// Words a failure to use the draft's files as damage, with its remedy.
SB_RESULT draft_damaged(const sb_draft *draft, sb_error cause);
SB_RESULT draft_remove(sb_draft *draft);
void draft_close(sb_draft *draft);
