#include "fswriter/sweep.h"

#include "common/store/draft.h"

sb_error sweep_report(const sb_sweep *sweep, const char *what, const char *name, const char *reason)
{
    return sweep->peer ? SB_SEND(sweep->peer, &(sb_finding){what, name, reason}) : SB_OK;
}

// The drafter holds the one lock, and the launcher the other. Either may outlive the other.
static SB_RESULT take_lease(const sb_draft *draft)
{
    OS_SCOPED os_dir scratch = OS_NONE;
    SB_TRY(os_lock(draft->shelf, true));
    sb_error error = os_lock(draft->dir, false);
    os_unlock(draft->shelf);
    SB_TRY(error);
    SB_TRY(error_unless(os_open_beneath(draft->dir, DRAFT_SCRATCH, &scratch), SB_NOT_FOUND));
    return scratch == OS_NONE ? SB_OK : os_lock(scratch, false);
}

static SB_RESULT sweep_draft(const sb_sweep *sweep, os_dir drafts, const char *workspace_id, const char *id)
{
    SB_SCOPED_ARENA arena = {0};
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(draft_open(drafts, workspace_id, id, &draft));
    SB_TRY(take_lease(&draft));
    sb_error error = change_set_read(&arena, draft.dir, &draft.header, NULL);
    // What cannot be read is for a person to discard.
    if (error ? error->code != SB_NOT_FOUND
              : draft.header.info.named || draft.header.info.created >= sweep->cutoff)
        return SB_OK;
    SB_TRY(sweep_report(sweep, "draft", id, error ? "its run is dead" : "it is too old"));
    return sweep->dry_run ? SB_OK : draft_remove(&draft);
}

sb_error sweep_drafts(const sb_sweep *sweep, os_dir drafts, const char *workspace_id)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir shelf = OS_NONE;
    os_entries entries = {0};
    SB_TRY(error_unless(os_open_beneath(drafts, workspace_id, &shelf), SB_NOT_FOUND));
    if (shelf != OS_NONE)
        SB_TRY(os_list(&arena, shelf, &entries));
    SB_EACH(entry, entries)
        SB_TRY(error_unless(error_unless(sweep_draft(sweep, drafts, workspace_id, entry->name), SB_BUSY),
                            SB_NOT_FOUND));
    return SB_OK;
}

uint64_t sweep_named_bytes(os_dir drafts, const char *workspace_id)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir shelf = OS_NONE;
    os_entries entries = {0};
    uint64_t bytes = 0;
    if (os_open_beneath(drafts, workspace_id, &shelf) || os_list(&arena, shelf, &entries))
        return 0;
    SB_EACH(entry, entries) {
        SCOPED_DRAFT draft = NO_DRAFT;
        if (draft_is_named(entry->name) && !draft_open(drafts, workspace_id, entry->name, &draft) &&
            !draft_read(&arena, &draft, false))
            bytes += draft.header.info.stored_bytes;
    }
    return bytes;
}
