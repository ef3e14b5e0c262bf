// Ending a pass that did not commit. The writer that failed and the one that finds its remains do the
// same: both work from the plan on the disk.
#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "fswriter/git.h"
#include "fswriter/mounts.h"
#include "fswriter/nests.h"
#include "fswriter/phases.h"

enum { NAMED_MAX = 3 };

// Before BEGIN there may be no plan, and then nothing has happened.
static SB_RESULT load(sb_pass *pass)
{
    const sb_transaction *record = &pass->record;
    operation_list operations = {0};
    sb_error error =
        os_open_beneath(pass->session->shelf, store_name(pass->arena, record, record->pass), &pass->store);
    if (!error)
        error = plan_read(pass->arena, pass->store, PLAN_NAME, &operations);
    pass->planned = !error;
    bool needed = record->step == STEP_BEGUN || record->step == STEP_BLOCKED;
    SB_TRY(transaction_damaged(record, needed ? error : error_unless(error, SB_NOT_FOUND)));
    pass->entries.items = SB_NEW(pass->arena, pass_entry, operations.count);
    SB_EACH(op, operations)
        pass->entries.items[pass->entries.count++].op = *op;
    SB_TRY(slots_open(pass));
    if (record->action == ACTION_COMMIT && !record->local_slots)
        nests_find(pass);
    mounts_mark_moved(pass);
    return SB_OK;
}

static const char *place_of_slots(const sb_pass *pass, const sb_operation *op)
{
    const sb_site *site = &pass->session->writer->site;
    const slot_root *root = slot_root_of(pass, op);
    const char *below = root ? root->path : "";
    const char *in_git = pass->record.git_root && *pass->record.git_root ? path_below(GIT_DIR, below) : NULL;
    const char *top = in_git ? site->git_root.path : site->workspace_path;
    below = in_git ? in_git : below;
    return *below ? path_join(pass->arena, top, below) : top;
}

static const char *other_version(const sb_pass *pass, const sb_operation *op)
{
    const sb_site *site = &pass->session->writer->site;
    const sb_transaction *record = &pass->record;
    os_status status = {OS_ABSENT};
    if (slots_of(pass, op) != OS_NONE)
        sb_ignore(os_status_at(slots_of(pass, op), slot_of(op).text, &status));
    if (op->from.kind == OS_SYMLINK && is_as_planned(&op->from, &status))
        return arena_format(pass->arena, "was a symlink to %.400s", op->from.target);
    if (op->copied && is_as_planned(&op->from, &status))
        status.kind = OS_ABSENT; // the copy outlasts the slot
    if (status.kind == OS_ABSENT && !op->copied)
        return op->from.kind == OS_ABSENT ? "did not exist before" : "has no other version left";
    if (status.kind != OS_ABSENT && record->local_slots)
        return arena_format(pass->arena, "has its other version at %.400s/%s/%s", place_of_slots(pass, op),
                            local_slots_name(pass->arena, record), slot_of(op).text);
    return arena_format(pass->arena, "has its other version at %.400s/" AREA_TRANSACTIONS "/%s/%s/%s",
                        site->state_path, pass->session->workspace_id,
                        store_name(pass->arena, record, record->pass),
                        status.kind != OS_ABSENT ? slot_of(op).text : copy_of(op).text);
}

static sb_texts blocked_paths(const sb_pass *pass, sb_buffer *whereabouts)
{
    sb_texts paths = {0};
    SB_EACH(entry, pass->entries) {
        if (!entry->conflicts)
            continue;
        SB_PUSH(pass->arena, &paths, entry->op.path);
        if (paths.count <= NAMED_MAX)
            buffer_format(whereabouts, "%s%.120s %s", paths.count > 1 ? "; " : "", entry->op.path,
                          other_version(pass, &entry->op));
    }
    if (paths.count > NAMED_MAX)
        buffer_format(whereabouts, "; `ysb log %s --json` gives the others' slot numbers",
                      pass->record.info.id);
    return paths;
}

static SB_RESULT block(sb_pass *pass, sb_texts paths, const char *whereabouts)
{
    if (pass->record.step != STEP_BLOCKED) {
        sb_ignore(session_record(pass->session, &pass->record, STEP_BLOCKED, true));
        session_audit(pass->session, EVENT_RECOVERY, &pass->record.info, "recovery-required");
    }
    SB_EACH(entry, pass->entries)
        if (entry->conflicts && entry->out_of_reach)
            return error_about(
                error_remedy(error_new(SB_RECOVERY_REQUIRED,
                                       "transaction %s did not finish, and %.400s is no longer on the file "
                                       "system that it was on; %s",
                                       pass->record.info.id, entry->op.path, whereabouts),
                             "Put the mounts back as they were and run `ysb maintain recover`, or add "
                             "--keep-current to leave those paths as they are."),
                paths);
    sb_error error =
        error_new(SB_RECOVERY_REQUIRED,
                  "transaction %s did not finish, and rolling it back would destroy later work on %zu "
                  "path%s. The present version of each is in the workspace; %s",
                  pass->record.info.id, paths.count, text_plural(paths.count), whereabouts);
    return error_about(
        error_remedy(error, "Move those paths out of the way and run `ysb maintain recover` to get the "
                            "earlier versions back, or add --keep-current to leave them as they are."),
        paths);
}

// On a full disk, the staged files may be all that stands between the journal and its next record.
static SB_RESULT record_abort(sb_pass *pass)
{
    if (pass->record.action == ACTION_COMMIT)
        pass->record.info.state = STATE_ABORTED;
    sb_error error = session_record(pass->session, &pass->record, STEP_ABORTED, true);
    if (!error_is(error, SB_NO_SPACE))
        return error;
    size_t left;
    SB_TRY(pass->planned ? settle_staged(pass, &left)
                         : tree_remove(pass->session->shelf,
                                       store_name(pass->arena, &pass->record, pass->record.pass)));
    return session_record(pass->session, &pass->record, STEP_ABORTED, true);
}

static SB_RESULT roll_back(sb_pass *pass, bool keep_current, sb_texts *notes)
{
    const char *id = pass->record.info.id;
    SB_TRY(error_wrap(rollback_all(pass), SB_RECOVERY_REQUIRED,
                      "transaction %s did not finish, and rolling it back failed", id));
    SB_SCOPED_BUFFER whereabouts = {0};
    sb_texts blocked = blocked_paths(pass, &whereabouts);
    if (blocked.count && !keep_current)
        return block(pass, blocked, buffer_text(&whereabouts));
    pass->keeps_store = blocked.count;
    if (blocked.count)
        SB_PUSH(pass->arena, notes,
                arena_format(pass->arena, "left as it is: %s", buffer_text(&whereabouts)));
    return SB_OK;
}

sb_error pass_abort(sb_session *session, const sb_transaction *record, sb_error cause)
{
    SCOPED_PASS pass = pass_new(session, record);
    sb_texts notes = {0};
    // BEGIN may have been asked for and refused; the plan decides.
    pass.record.step = STEP_PREPARING;
    SB_TRY(error_wrap(load(&pass), SB_RECOVERY_REQUIRED, "transaction %s failed (%s)", record->info.id,
                      cause->message));
    if (!pass.planned && session->last.step == STEP_BEGUN)
        return error_wrap(cause, SB_RECOVERY_REQUIRED, "transaction %s has lost its plan", record->info.id);
    SB_TRY(roll_back(&pass, false, &notes));
    // The workspace is as it was. If the journal cannot be told, the next writer finds that out.
    // A full state root is no reason to leave our directory in the person's workspace.
    sb_ignore(record_abort(&pass) ? local_slots_remove(&pass, !pass.planned) : pass_settle(&pass));
    return SB_OK;
}

sb_error pass_recover(sb_session *session, bool keep_current, sb_outcome *outcome)
{
    *outcome = (sb_outcome){.transaction = ""};
    if (session->last.step == STEP_SETTLED)
        return SB_OK;
    SCOPED_PASS pass = pass_new(session, &session->last);
    bool ended = pass.record.step == STEP_COMMITTED || pass.record.step == STEP_ABORTED;
    if (!ended)
        SB_TRY(error_wrap(git_use_root(session, pass.record.git_root), SB_RECOVERY_REQUIRED,
                          "an unfinished transaction cannot be rolled back"));
    sb_error error = load(&pass);
    if (error && !ended && error->code != SB_NEWER_FORMAT)
        return error_remedy(
            error_wrap(error, SB_RECOVERY_REQUIRED, "an unfinished transaction cannot be rolled back"),
            "Nothing was deleted. Run `ysb maintain recover` once the state root is readable and whole.");
    SB_TRY(error);
    if (!ended) {
        SB_TRY(roll_back(&pass, keep_current, &outcome->notes));
        SB_TRY(record_abort(&pass));
        outcome->transaction = pass.record.info.id;
        outcome->state = pass.record.info.state;
        outcome->changes = pass.record.info.changes;
        outcome->audit_failed = !session_audit(session, EVENT_RECOVERY, &pass.record.info, "rolled-back");
    }
    return pass_settle(&pass);
}
