// Tidying after a pass has ended. All of it can be interrupted and repeated.
#include "common/paths/path.h"
#include "common/store/content.h"
#include "fswriter/nests.h"
#include "fswriter/part.h"
#include "fswriter/phases.h"

static SB_RESULT remove_if_it_holds(const sb_pass *pass, const sb_operation *op, const sb_file_state *state,
                                    size_t *left)
{
    os_status status;
    slot_name slot = slot_of(op);
    SB_TRY(os_status_at(slots_of(pass, op), slot.text, &status));
    if (status.kind == OS_ABSENT)
        return SB_OK;
    bool spare = is_spare(state, &status);
    // Its other names must not be left with the mode that we opened it up to.
    if (spare && status.kind == OS_FILE && state == &op->from && status.mode != state->mode &&
        status.mode == opened_mode(state))
        SB_TRY(os_set_mode_at(slots_of(pass, op), slot.text, (uint32_t)state->mode));
    sb_error error = spare ? os_remove(slots_of(pass, op), slot.text, status.kind) : SB_OK;
    *left += !spare || error;
    return error_unless(error, SB_EXISTS);
}

// A crash can leave a file that never moved under its slot's name too.
static SB_RESULT remove_second_name(const sb_pass *pass, parent_cursor *cursor, const sb_operation *op)
{
    os_dir parent;
    os_status slotted, target;
    SB_TRY(os_status_at(slots_of(pass, op), slot_of(op).text, &slotted));
    if (slotted.kind == OS_DIRECTORY || slotted.links < 2 || !state_is_same_inode(&op->from, &slotted))
        return SB_OK;
    SB_TRY(error_unless(cursor_status(cursor, op->path, &parent, &target), SB_PERMISSION));
    return state_is_same_inode(&op->from, &target)
               ? os_remove(slots_of(pass, op), slot_of(op).text, slotted.kind)
               : SB_OK;
}

sb_error settle_staged(sb_pass *pass, size_t *left)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    *left = 0;
    SB_TRY(nests_empty(pass));
    SB_EACH(entry, pass->entries) {
        pass->keeps_store |= entry->out_of_reach;
        if (slots_of(pass, &entry->op) == OS_NONE || !pass->planned || !operation_swaps(&entry->op))
            continue;
        SB_TRY(remove_second_name(pass, &cursor, &entry->op));
        size_t foreign = 0;
        SB_TRY(remove_if_it_holds(pass, &entry->op, &entry->op.to, &foreign));
        // An earlier version need not stay in the workspace: the store has it, as a copy or in the plan.
        if (foreign && pass->record.local_slots && pass->record.step == STEP_ABORTED) {
            pass->keeps_store = true;
            SB_TRY(remove_if_it_holds(pass, &entry->op, &entry->op.from, left));
        } else {
            *left += foreign;
        }
    }
    return SB_OK;
}

// The rollback's renames have changed every ctime. The plan's digests let the draft be committed again.
static SB_RESULT leave_plan_in_draft(const sb_pass *pass)
{
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(draft_open(pass->session->writer->drafts, pass->session->workspace_id, pass->record.info.draft,
                      &draft));
    SB_TRY(os_remove(draft.dir, DRAFT_ATTEMPT, OS_FILE));
    return os_add_name(pass->store, PLAN_NAME, draft.dir, DRAFT_ATTEMPT);
}

static bool has_swaps(const sb_pass *pass)
{
    SB_EACH(entry, pass->entries)
        if (operation_swaps(&entry->op))
            return pass->planned;
    return false;
}

// What is left after `--keep-current` is somebody's earlier version, and stays with its plan.
static SB_RESULT settle_aborted(sb_pass *pass)
{
    size_t left;
    if (pass->record.action == ACTION_COMMIT && has_swaps(pass))
        SB_TRY(error_unless(error_unless(leave_plan_in_draft(pass), SB_NOT_FOUND), SB_PERMISSION));
    SB_TRY(settle_staged(pass, &left));
    if (left || pass->keeps_store)
        return left ? SB_OK : local_slots_remove(pass, false);
    SB_TRY(local_slots_remove(pass, true));
    return tree_remove(pass->session->shelf, store_name(pass->arena, &pass->record, pass->record.pass));
}

static SB_RESULT remove_source(sb_pass *pass)
{
    const sb_session *session = pass->session;
    // Not every system removes what is still open.
    os_close(&pass->source);
    os_close(&pass->baselines);
    if (pass->record.source)
        return tree_remove(session->shelf, store_name(pass->arena, &pass->record, pass->record.source));
    return part_settle(pass);
}

static SB_RESULT settle_committed(sb_pass *pass)
{
    size_t left = 0;
    SB_TRY(remove_source(pass));
    SB_EACH(entry, pass->entries)
        if (slots_of(pass, &entry->op) != OS_NONE && operation_swaps(&entry->op) &&
            (entry->op.copied || pass->record.local_slots))
            SB_TRY(remove_if_it_holds(pass, &entry->op, &entry->op.from, &left));
    return left ? SB_OK : error_unless(local_slots_remove(pass, false), SB_EXISTS);
}

sb_error pass_settle(sb_pass *pass)
{
    SB_TRY(pass->record.step == STEP_COMMITTED ? settle_committed(pass) : settle_aborted(pass));
    // The record could reach its disk before the removal reaches another.
    SB_TRY(local_slots_flush_names(pass));
    return session_record(pass->session, &pass->record, STEP_SETTLED, false);
}
