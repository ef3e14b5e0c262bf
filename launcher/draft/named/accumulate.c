#include "common/base/digest.h"
#include "common/git/layout.h"
#include "common/os/system.h"
#include "common/store/checkpoints.h"
#include "common/store/draft_files.h"
#include "launcher/draft/limits.h"
#include "launcher/draft/named/earlier.h"
#include "launcher/draft/named/move.h"
#include "launcher/draft/named/named.h"

// The limits are on the whole draft, with the files that only its checkpoints still have. A run that adds
// nothing to it is always let through.
static SB_RESULT check_limits(open_run *run)
{
    const sb_draft *draft = &run->named->draft;
    const sb_policy *policy = &run->draft.header.policy;
    uint64_t entries = run->earlier.count, added = 0;
    uint64_t stored = draft->checkpoints.count ? draft->header.info.stored_bytes : 0;
    SB_EACH(change, run->draft.changes) {
        entries += (uint64_t)!change->leaves - (change_find(run->earlier, change->path) != NULL);
        added += change->after.kind == OS_FILE && !change->version ? change->after.size : 0;
    }
    sb_denial denial = {0};
    if (entries > run->earlier.count && entries > policy->draft_entries) {
        denial = limits_passed(&run->arena, "draftEntries", policy->draft_entries);
    } else if (added && stored + added > policy->draft_bytes) {
        denial = limits_passed(&run->arena, "draftBytes", policy->draft_bytes);
        denial.remedy = arena_format(&run->arena, "Checkpoints count until the whole draft is committed. %s",
                                     denial.remedy);
    }
    if (!denial.code)
        return SB_OK;
    run->guard.verdict = denial;
    return limits_refuse(&denial);
}

// Checkpoint 0 is the draft before its first run.
static SB_RESULT create(named_draft *named, const open_run *run)
{
    sb_draft *draft = &named->draft;
    sb_draft_header header = run->draft.header;
    header.info = (sb_draft_info){.id = draft->id,
                                  .revision = id_new(&named->arena),
                                  .workspace = header.info.workspace,
                                  .created = header.info.created,
                                  .named = true};
    header.time = header.info.created;
    SB_TRY(os_make_dir(draft->dir, DRAFT_VERSIONS));
    SB_TRY(change_set_write(draft->dir, &header, (change_list){0}));
    SB_TRY(change_set_flush(draft->dir));
    SB_TRY(os_flush(draft->shelf));
    return draft_read(&named->arena, draft, true);
}

// What has to be on the disk before the checkpoint that names it.
// A list that grows leaves its earlier copies in the arena, and a run can have a million changes.
static change_list room_for_changes(open_run *run)
{
    size_t count = run->draft.changes.count;
    return (change_list){SB_NEW(&run->arena, sb_change, count), 0, count};
}

typedef struct {
    os_dir draft;
    os_dir incoming;
    change_list files;
    bool has_baselines;
} arrivals;

enum { FLUSH_DRAFT, FLUSH_BASELINES, FLUSH_INCOMING, FLUSH_FILES, FLUSHES };

// The run's own directory stays, since its launcher may still have that open.
static SB_RESULT take_files(open_run *run, uint64_t checkpoint, arrivals *arrived)
{
    OS_SCOPED os_dir content = OS_NONE;
    stored_name name = incoming_name(checkpoint);
    sb_texts tops = changes_children(&run->arena, arrived->files, "");
    SB_TRY(tree_remove(arrived->draft, name.text));
    SB_TRY(os_make_dir(arrived->draft, name.text));
    SB_TRY(os_open_beneath(arrived->draft, name.text, &arrived->incoming));
    SB_TRY(os_open_beneath(run->draft.dir, DRAFT_CONTENT, &content));
    SB_EACH(top, tops)
        SB_TRY(move_tree(content, *top, arrived->incoming, NULL));
    return SB_OK;
}

static SB_RESULT flush_one(const arrivals *arrived, size_t which)
{
    if (which == FLUSH_DRAFT)
        return os_flush(arrived->draft);
    if (which == FLUSH_BASELINES)
        return arrived->has_baselines ? draft_flush_baselines(arrived->draft) : SB_OK;
    if (!arrived->files.count)
        return SB_OK;
    return which == FLUSH_INCOMING ? os_flush(arrived->incoming)
                                   : drafter_flush_files(arrived->incoming, arrived->files);
}

static SB_RESULT flush_some(void *arrived, size_t first, size_t end)
{
    for (size_t which = first; which < end; which++)
        SB_TRY(flush_one(arrived, which));
    return SB_OK;
}

static SB_RESULT secure(const named_draft *named, open_run *run)
{
    uint64_t checkpoint = named->draft.checkpoints.count;
    arrivals arrived = {named->draft.dir, OS_NONE, room_for_changes(run)};
    for (size_t i = 0; i < run->draft.changes.count; i++) {
        sb_change *change = &run->draft.changes.items[i];
        arrived.has_baselines |= change->baseline_end && !change_find(run->earlier, change->path);
        if (change->after.kind != OS_FILE || change->version)
            continue;
        change->version = version_of(checkpoint, i);
        SB_PUSH(&run->arena, &arrived.files, *change);
    }
    sb_error error = arrived.files.count ? take_files(run, checkpoint, &arrived) : SB_OK;
    // Together, so that the disk is waited for once.
    if (!error && (arrived.files.count || arrived.has_baselines || !run->earlier.count))
        error = os_parallel(FLUSHES, FLUSHES, 1, flush_some, &arrived);
    os_close(&arrived.incoming);
    return error;
}

static SB_RESULT add(named_draft *named, open_run *run)
{
    const sb_draft_header *own = &run->draft.header;
    sb_draft_header next = checkpoint_next(&named->arena, &named->draft, CAUSE_RUN), header;
    next.owner = own->owner;
    next.git_root_id = changes_reach(run->earlier, GIT_DIR) ? next.git_root_id : own->git_root_id;
    next.policy = own->policy;
    next.info.workspace = own->info.workspace;
    next.info.run_id = own->info.run_id;
    next.info.command = own->info.command;
    next.info.exit_code = own->info.exit_code;
    next.info.notes = own->info.notes;
    // The run's arena goes with the run.
    SB_TRY(message_copy(&named->arena, SB_MESSAGE(&next), &header));
    change_list altered = {SB_NEW(&named->arena, sb_change, run->draft.changes.count)};
    SB_EACH(change, run->draft.changes)
        SB_TRY(message_copy(&named->arena, SB_MESSAGE(change), &altered.items[altered.count++]));
    SB_TRY(checkpoint_add(&named->arena, &named->draft, header, altered));
    named->behind = altered.count > 0;
    named->flushed = altered.count ? named->draft.checkpoints.count : named->flushed;
    return SB_OK;
}

static change_list effects_of(open_run *run)
{
    change_list effects = room_for_changes(run);
    SB_EACH(change, run->draft.changes) {
        const sb_change *prior = change_find(run->earlier, change->path);
        if (!prior || !change_has_same_outcome(change, prior))
            SB_PUSH(&run->arena, &effects, change_effect(change, prior));
    }
    return effects;
}

sb_error named_accumulate(open_run *run, sb_draft *reply)
{
    named_draft *named = run->named;
    if (run->throwaway || (!named->draft.checkpoints.count && !run->draft.changes.count)) {
        *reply = run->draft;
        reply->changes = effects_of(run);
        reply->header.info.id = "";
        return SB_OK;
    }
    SB_TRY(check_limits(run));
    if (!named->draft.checkpoints.count)
        SB_TRY(create(named, run));
    if (run->draft.changes.count)
        SB_TRY(secure(named, run));
    change_list effects = effects_of(run);
    SB_TRY(add(named, run));
    *reply = named->draft;
    reply->changes = effects;
    return SB_OK;
}
