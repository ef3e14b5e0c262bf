// What a commit leaves of its draft. After a crash the draft may have moved on before this is done, so it
// works from the plan, and takes out only what is still as the committed revision had it.
#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/checkpoints.h"
#include "common/store/content.h"
#include "common/store/draft_files.h"
#include "fswriter/part.h"
#include "fswriter/phases.h"

// SIZE_MAX if this is another draft of that name, or if it has already been told.
static size_t committed_checkpoint(const sb_draft *draft, const sb_transaction_info *info)
{
    for (size_t number = draft->checkpoints.count; number-- > 0;) {
        const sb_draft_header *header = &draft->checkpoints.items[number].header;
        if (text_equal(header->transaction, info->id))
            break;
        if (text_equal(header->info.revision, info->revision))
            return number;
    }
    return SIZE_MAX;
}

// The committed hunks become part of the baseline. If the person has edited the file already, the old
// baseline stays and conflicts.
static SB_RESULT rebase(const sb_pass *pass, const sb_draft *draft, const sb_operation *op, sb_change *change)
{
    SB_SCOPED_BUFFER text = {0};
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    OS_SCOPED os_file file = OS_NONE;
    os_dir parent;
    os_status now;
    bool same = false;
    sb_error error = cursor_parent(&cursor, op->path, &parent);
    if (!error)
        error = os_open_file(parent, path_name(op->path), &file, &now);
    if (!error && !is_as_planned(&op->to, &now))
        return SB_OK;
    if (!error)
        error = content_load(parent, path_name(op->path), now.size, &text);
    // A failing disk says nothing about the file, and the next writer tries again.
    if (error)
        return error->code == SB_IO || error->code == SB_NO_SPACE ? error : SB_OK;
    SB_TRY(has_digest(file, &op->to, &same));
    if (!same)
        return SB_OK;
    change->before = state_of(&now);
    change->before.digest = op->to.digest;
    return draft_store_baseline(draft->dir, change, buffer_bytes(&text));
}

static SB_RESULT list_altered(const sb_pass *pass, const sb_draft *draft, change_list committed,
                              change_list *altered)
{
    SB_EACH(current, draft->changes) {
        sb_change change = *current;
        const pass_entry *entry = pass_find(pass, change.path);
        const sb_change *approved = change_find(committed, change.path);
        if (entry && !entry->op.passing && approved && change_has_same_outcome(approved, &change)) {
            change.leaves = !entry->op.partial;
            change.after.inode = entry->op.to.inode; // for a rewind, which has to find new parents again
            change.after.birth = entry->op.to.birth;
            if (entry->op.partial)
                SB_TRY(rebase(pass, draft, &entry->op, &change));
            SB_PUSH(pass->arena, altered, change);
            continue;
        }
        const pass_entry *parent = pass_parent(pass, &(pass_entry){.op.path = change.path});
        if (parent && parent->op.to.kind == OS_DIRECTORY && parent->op.from.kind != OS_DIRECTORY) {
            change.parent_inode = parent->op.to.inode;
            change.parent_birth = parent->op.to.birth;
            SB_PUSH(pass->arena, altered, change);
        }
    }
    return SB_OK;
}

static SB_RESULT take_out(const sb_pass *pass, sb_draft *draft)
{
    size_t number = committed_checkpoint(draft, &pass->record.info), leaving = 0;
    if (number == SIZE_MAX)
        return SB_OK;
    change_list altered = {0};
    bool latest = number + 1 == draft->checkpoints.count;
    SB_TRY(list_altered(pass, draft, latest ? draft->changes : checkpoint_changes(pass->arena, draft, number),
                        &altered));
    SB_EACH(change, altered)
        leaving += change->leaves;
    if (leaving == draft->changes.count) {
        sb_error error = draft_remove(draft);
        draft->changes.count = 0;
        return error;
    }
    sb_draft_header header = checkpoint_next(pass->arena, draft, CAUSE_COMMIT);
    header.transaction = pass->record.info.id;
    SB_TRY(draft_flush_baselines(draft->dir));
    return checkpoint_add(pass->arena, draft, header, altered);
}

sb_error part_settle(const sb_pass *pass)
{
    const sb_session *session = pass->session;
    if (pass->keeps_draft)
        return take_out(pass, pass->draft);
    SCOPED_DRAFT draft = NO_DRAFT;
    sb_error error =
        draft_open(session->writer->drafts, session->workspace_id, pass->record.info.draft, &draft);
    if (error)
        return error_unless(error, SB_NOT_FOUND);
    if (pass->draft) {
        draft.changes = pass->draft->changes;
        return draft_remove(&draft);
    }
    // Paths that stay for one of these reasons conflict, and a merge finds that they are committed.
    error = draft_lock(&draft);
    if (!error)
        error = draft_check_idle(&draft);
    if (!error)
        error = draft_read(pass->arena, &draft, true);
    bool unusable = error_is(error, SB_NO_DRAFT) || error_is(error, SB_DAMAGED);
    if (unusable && !draft_is_named(draft.id))
        return draft_remove(&draft);
    if (unusable || error_is(error, SB_BUSY))
        return SB_OK;
    return error ? error : take_out(pass, &draft);
}
