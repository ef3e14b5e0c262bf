#include "launcher/draft/named/revise.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/checkpoints.h"
#include "common/store/selection.h"

sb_error revise_begin(const sb_call *call, const char *id, const char *revision, sb_draft *draft)
{
    const sb_drafter *drafter = call->role;
    SB_TRY(draft_find(call->arena, &drafter->site, drafter->drafts, id, draft));
    SB_TRY(draft_lock(draft));
    SB_TRY(draft_read(call->arena, draft, true));
    return draft_check_use(draft, drafter->site.workspace_id, revision);
}

sb_error revise_end(const sb_call *call, sb_draft *draft, sb_draft_header header, change_list altered)
{
    if (altered.count && !*header.summary)
        header.summary = arena_format(call->arena, "%.200s%s", altered.items[0].path,
                                      altered.count > 1 ? " and others" : "");
    if (altered.count)
        SB_TRY(checkpoint_add(call->arena, draft, header, altered));
    draft->header.info.notes = header.info.notes;
    if (!draft->changes.count && !draft->header.info.named)
        SB_TRY(draft_remove(draft));
    return SB_SEND(call->peer, &draft->header.info);
}

sb_error drafter_list_checkpoints(const sb_call *call)
{
    const sb_drafter *drafter = call->role;
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(draft_find(call->arena, &drafter->site, drafter->drafts,
                      ((const sb_list_checkpoints *)call->request)->draft, &draft));
    SB_TRY(draft_read(call->arena, &draft, true));
    for (size_t number = draft.header.info.named; number < draft.checkpoints.count; number++) {
        const sb_draft_header *header = &draft.checkpoints.items[number].header;
        bool run = header->cause == CAUSE_RUN;
        sb_checkpoint_info info = {
            .number = number,
            .kind = header->cause,
            .revision = header->info.revision,
            .created = number ? header->time : header->info.created,
            .command = run ? header->info.command : header->summary,
            .exit_code = run ? header->info.exit_code : 0,
            .changes = number ? header->affected : header->info.changes,
            .run_id = run ? header->info.run_id : "",
            .transaction = header->transaction,
        };
        SB_TRY(SB_SEND(call->peer, &info));
    }
    return SB_OK;
}

static bool has_same_baseline(const sb_change *one, const sb_change *other)
{
    return one->before.kind == other->before.kind && one->before.inode == other->before.inode &&
           one->before.ctime == other->before.ctime && one->stale == other->stale;
}

// What was committed is the workspace's now, and only an undo takes it back. Of a file that was committed
// by hunk, the rest comes back if it is the same rest.
static void respect_commit(sb_arena *arena, change_list wanted, const sb_checkpoint *commit,
                           change_list before)
{
    SB_EACH(change, wanted) {
        const sb_change *entry = change_find(commit->altered, change->path);
        const sb_change *prior = change_find(before, change->path);
        bool committed = entry && prior && (entry->leaves || !has_same_baseline(entry, prior));
        if (committed && !change->leaves && change_has_same_outcome(change, entry))
            *change = *entry;
        else if (committed)
            change->leaves = true;
        const sb_change *parent =
            change->parent_inode ? NULL : change_find(commit->altered, path_parent(arena, change->path));
        if (parent && parent->leaves && parent->after.kind == OS_DIRECTORY) {
            change->parent_inode = parent->after.inode;
            change->parent_birth = parent->after.birth;
        }
    }
}

static change_list wanted_at(sb_arena *arena, const sb_draft *draft, size_t number)
{
    change_list wanted = checkpoint_changes(arena, draft, number);
    for (size_t later = number + 1; later < draft->checkpoints.count; later++) {
        SB_SCOPED_ARENA scratch = {0};
        if (draft->checkpoints.items[later].header.cause == CAUSE_COMMIT)
            respect_commit(&scratch, wanted, &draft->checkpoints.items[later],
                           checkpoint_changes(&scratch, draft, later - 1));
    }
    return wanted;
}

static bool is_same_record(const sb_change *one, const sb_change *other)
{
    SB_SCOPED_BUFFER first = {0}, second = {0};
    sb_change plain = *other;
    plain.old_version = one->old_version;
    message_encode(&first, SB_MESSAGE(one));
    message_encode(&second, SB_MESSAGE(&plain));
    return bytes_equal(buffer_bytes(&first), buffer_bytes(&second));
}

static change_list difference(sb_arena *arena, change_list present, change_list wanted)
{
    change_list altered = {0};
    for (size_t i = 0, k = 0; i < present.count || k < wanted.count;) {
        int order = i == present.count  ? 1
                    : k == wanted.count ? -1
                                        : path_compare(present.items[i].path, wanted.items[k].path);
        const sb_change *now = order <= 0 ? &present.items[i++] : NULL;
        const sb_change *then = order >= 0 ? &wanted.items[k++] : NULL;
        if (then && !then->leaves && !(now && is_same_record(now, then))) {
            SB_PUSH(arena, &altered, *then);
        } else if (now && (!then || then->leaves)) {
            SB_PUSH(arena, &altered, *now);
            altered.items[altered.count - 1].leaves = true;
        }
    }
    return altered;
}

sb_error drafter_rewind(const sb_call *call)
{
    const sb_rewind_draft *request = call->request;
    SCOPED_DRAFT draft = NO_DRAFT;
    size_t number;
    SB_TRY(revise_begin(call, request->draft, request->revision, &draft));
    SB_TRY(checkpoint_find(&draft, request->checkpoint, &number));
    sb_draft_header header = checkpoint_next(call->arena, &draft, CAUSE_REWIND);
    // These changes were last checked against that policy, so the next run has to start from it.
    header.policy = draft.checkpoints.items[number].header.policy;
    header.info.command = draft.checkpoints.items[number].header.info.command;
    header.info.exit_code = draft.checkpoints.items[number].header.info.exit_code;
    header.summary = arena_format(call->arena, "to %zu", number);
    for (size_t later = number + 1; later < draft.checkpoints.count && !header.info.notes.count; later++)
        if (draft.checkpoints.items[later].header.cause == CAUSE_COMMIT)
            SB_PUSH(call->arena, &header.info.notes,
                    "what was committed since stays in the workspace; `ysb undo` reverts it");
    return revise_end(call, &draft, header,
                      difference(call->arena, draft.changes, wanted_at(call->arena, &draft, number)));
}

sb_error drafter_drop(const sb_call *call)
{
    const sb_drop_paths *request = call->request;
    SCOPED_DRAFT draft = NO_DRAFT;
    if (!request->only.count && !request->except.count)
        return error_new(SB_USAGE, "no paths were given to drop");
    SB_TRY(revise_begin(call, request->draft, request->revision, &draft));
    bool *chosen = SB_NEW(call->arena, bool, draft.changes.count);
    SB_TRY(selection_mark(&draft, request->only, request->except, true, chosen));
    selection_complete(draft.changes, chosen, true);
    change_list altered = {0};
    for (size_t i = 0; i < draft.changes.count; i++) {
        if (!chosen[i])
            continue;
        SB_PUSH(call->arena, &altered, draft.changes.items[i]);
        altered.items[altered.count - 1].leaves = true;
    }
    return revise_end(call, &draft, checkpoint_next(call->arena, &draft, CAUSE_DROP), altered);
}
