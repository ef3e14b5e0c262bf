#include "common/base/text.h"
#include "common/os/system.h"
#include "fswriter/git.h"
#include "fswriter/mounts.h"
#include "fswriter/phases.h"

sb_pass pass_new(sb_session *session, const sb_transaction *record)
{
    return (sb_pass){session,           session->arena,       session->workspace, *record,
                     .source = OS_NONE, .baselines = OS_NONE, .store = OS_NONE,   .slots = OS_NONE};
}

void pass_release(sb_pass *pass)
{
    os_close(&pass->source);
    os_close(&pass->baselines);
    slots_close(pass);
}

// The journal names a pass's directories before they exist. One in the workspace must never outlive
// that record.
static SB_RESULT open_pass(sb_pass *pass)
{
    sb_transaction *record = &pass->record;
    if (pass->opened)
        return SB_OK;
    pass->opened = true;
    SB_TRY(session_record(pass->session, record, STEP_PREPARING,
                          record->local_slots || modes_hide_something(pass)));
    return slots_make(pass);
}

sb_error pass_write_plan(sb_pass *pass, const sb_operation *first, size_t count, size_t stride)
{
    SB_TRY(plan_write(pass->store, &pass->record, first, count, stride));
    SB_TRY(os_flush(pass->store));
    return os_flush(pass->session->shelf);
}

static SB_RESULT open_closed_paths(sb_pass *pass)
{
    operation_list closed = modes_of_closed_paths(pass);
    SB_TRY(open_pass(pass));
    SB_TRY(pass_write_plan(pass, closed.items, closed.count, sizeof(sb_operation)));
    SB_TRY(modes_open(pass, true));
    return mounts_confirm(pass);
}

static SB_RESULT blame_source(const sb_pass *pass, sb_error error)
{
    if (pass->record.action != ACTION_COMMIT)
        return transaction_damaged(&pass->record, error);
    return draft_damaged(&(sb_draft){.id = pass->record.info.draft}, error);
}

static SB_RESULT apply(sb_pass *pass)
{
    if (modes_hide_something(pass))
        SB_TRY(open_closed_paths(pass));
    SB_TRY(pass_check(pass));
    SB_TRY(open_pass(pass));
    SB_TRY(blame_source(pass, pass_stage(pass)));
    SB_TRY(blame_source(pass, barrier_staged(pass)));
    SB_TRY(git_check_locks(pass));
    SB_TRY(modes_open(pass, false));
    SB_TRY(pass_swap(pass));
    SB_TRY(barrier_swapped(pass));
    SB_TRY(pass_recheck(pass));
    SB_TRY(site_check_workspace(&pass->session->writer->site));
    return modes_finish(pass);
}

static void account(sb_pass *pass)
{
    sb_transaction *record = &pass->record;
    record->ledger.undo_bytes -= SB_MIN(record->info.undo_bytes, record->ledger.undo_bytes);
    record->info.undo_bytes = 0;
    SB_EACH(entry, pass->entries)
        record->info.undo_bytes += operation_swaps(&entry->op) ? entry->op.from.size : 0;
    record->ledger.undo_bytes += record->info.undo_bytes;
    record->info.state = record->action == ACTION_UNDO ? STATE_UNDONE : STATE_COMMITTED;
    record->info.updated = os_now();
    record->kept = record->pass;
}

// A COMMIT whose flush failed may be on the disk or not. Only a later record that is, settles it.
static SB_RESULT conclude(sb_pass *pass)
{
    sb_transaction before = pass->record;
    account(pass);
    sb_error error = barrier_committed(pass);
    if (!error)
        return SB_OK;
    pass->record = before;
    if (session_record(pass->session, &pass->record, STEP_BEGUN, true))
        return error_wrap(error, SB_RECOVERY_REQUIRED, "the outcome of transaction %s is unknown",
                          before.info.id);
    return error;
}

static SB_RESULT attempt(sb_pass *pass)
{
    pass->record.pass++;
    sb_error error = apply(pass);
    if (!error)
        error = conclude(pass);
    if (!error) {
        pass->planned = true;
        sb_ignore(pass_settle(pass)); // the next writer finishes it
    } else if (pass->opened && error->code != SB_RECOVERY_REQUIRED) {
        SB_TRY(pass_abort(pass->session, &pass->record, error));
    }
    return error;
}

static void drop_passing(sb_pass *pass)
{
    size_t kept = 0;
    SB_EACH(entry, pass->entries)
        if (!entry->op.passing)
            pass->entries.items[kept++] = *entry;
    pass->entries.count = kept;
}

sb_error pass_run(sb_pass *pass)
{
    SB_TRY(git_use_root(pass->session, pass->record.git_root));
    SB_TRY(mounts_find(pass));
    pass->record.local_slots = slots_must_be_local(pass);
    sb_error error = attempt(pass);
    if (!error_is(error, SB_CROSS_DEVICE) || pass->record.local_slots || !pass->opened ||
        pass->session->last.step != STEP_SETTLED)
        return error;
    // One mount can still refuse the move: project quotas and encrypted directories do.
    drop_passing(pass);
    slots_close(pass);
    pass->opened = false;
    pass->record.local_slots = true;
    return attempt(pass);
}
