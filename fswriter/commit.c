// From an approved draft to a pass.
#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/git/stand_in.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/paths/policy.h"
#include "common/paths/rules.h"
#include "common/store/tree.h"
#include "fswriter/aliases.h"
#include "fswriter/git.h"
#include "fswriter/part.h"
#include "fswriter/phases.h"
#include "fswriter/requests.h"

typedef struct {
    sb_texts hidden, denied, held;
} objections;

// The real file may have come to hold a key since the draft was sealed.
static bool hides_secret(parent_cursor *cursor, const sb_change *change, rule_verdict verdict)
{
    os_dir parent;
    if (change->before.kind == OS_ABSENT || verdict & RULE_SECRET)
        return change->before.kind != OS_ABSENT;
    return verdict & RULE_SUSPECT && change->before.kind == OS_FILE &&
           !cursor_parent(cursor, change->path, &parent) &&
           rules_find_secret(parent, path_name(change->path));
}

// The drafter's marks are not taken on trust: each path is judged again, by both policies.
static objections object(const sb_session *session, const sb_draft *draft, const sb_policy *given,
                         const alias_set *aliases)
{
    sb_arena *arena = session->arena;
    sb_rules stored_rules = rules_build(arena, &draft->header.policy),
             given_rules = rules_build(arena, given);
    SCOPED_JUDGE by_stored = {.rules = &stored_rules}, by_given = {.rules = &given_rules};
    SCOPED_CURSOR cursor = cursor_at(session->workspace);
    objections found = {0};
    SB_EACH(change, draft->changes) {
        rule_verdict verdict = rules_judge_change(&by_stored, change) |
                               rules_judge_change(&by_given, change) | aliases_judge(aliases, change);
        // What stood in for a secret may be replaced whenever the real file is the same.
        bool hidden = change->stand_in ? !git_stand_in_holds(&cursor, change) ||
                                             (change->hidden && change->before.kind == OS_DIRECTORY)
                                       : change->hidden || hides_secret(&cursor, change, verdict);
        verdict &= change->stand_in ? (rule_verdict)~RULE_SECRET : 0xff;
        if (hidden || change->withheld || verdict & RULE_BARRED)
            SB_PUSH(arena, &found.hidden, change->path);
        if (change->denied || verdict & RULE_DENIED)
            SB_PUSH(arena, &found.denied, change->path);
        if (change->held || verdict & (RULE_HELD | RULE_SECRET))
            SB_PUSH(arena, &found.held, change->path);
    }
    return found;
}

static SB_RESULT refuse(sb_code code, sb_texts paths, const char *what, const char *why)
{
    if (!paths.count)
        return SB_OK;
    return error_about(error_new(code, "the draft changes %zu %s path%s%s", paths.count, what,
                                 text_plural(paths.count), why),
                       paths);
}

static SB_RESULT check_approval(const sb_session *session, const sb_commit_draft *request,
                                const sb_draft *draft, const sb_policy *policy)
{
    SB_TRY(git_use_root(session, git_root_of_draft(draft, draft->changes)));
    alias_set aliases = {0};
    SB_TRY(aliases_find(session->arena, &session->writer->site, draft, policy, &aliases));
    objections found = object(session, draft, policy, &aliases);
    SB_TRY(refuse(SB_HIDDEN, found.hidden, "hidden", ""));
    SB_TRY(refuse(SB_DENIED, found.denied, "denied", ""));
    return request->allow_held ? SB_OK
                               : refuse(SB_HELD, found.held, "held",
                                        ", of the kind that can run code or expose secrets later");
}

static sb_transaction new_record(const sb_session *session, const sb_commit_draft *request,
                                 const sb_draft *draft)
{
    const sb_draft_info *info = &draft->header.info;
    int64_t now = os_now();
    sb_transaction record = {
        .info = {.id = id_new(session->arena),
                 .workspace = session->writer->site.workspace_path,
                 .workspace_id = session->workspace_id,
                 .created = now,
                 .updated = now,
                 .command = info->named ? arena_format(session->arena, "draft %s", draft->id) : info->command,
                 .changes = draft->changes.count,
                 .draft = draft->id,
                 .revision = info->revision,
                 .allow_held = request->allow_held,
                 .policy_fingerprint = rules_fingerprint(session->arena, &draft->header.policy),
                 .owner = draft->header.owner},
        .action = ACTION_COMMIT,
        .git_root = git_root_of_draft(draft, draft->changes),
        .ledger = session->last.ledger};
    record.info.owner.run_id = *record.info.owner.run_id ? record.info.owner.run_id : info->run_id;
    record.number = ++record.ledger.transactions;
    record.ledger.oldest = record.ledger.oldest ? record.ledger.oldest : now;
    return record;
}

// Without the earlier attempt's digests, more paths conflict; none is wrongly accepted.
static void recall_attempt(sb_pass *pass, const sb_draft *draft)
{
    operation_list earlier = {0};
    if (plan_read(pass->arena, draft->dir, DRAFT_ATTEMPT, &earlier))
        return;
    SB_EACH(op, earlier) {
        pass_entry *entry = op->passing ? NULL : pass_find(pass, op->path);
        if (!entry)
            continue;
        // A merge may have given the path another baseline since, and a run another file.
        sb_file_state *from = &entry->op.from;
        if (!from->digest.size && from->inode == op->from.inode && from->mtime == op->from.mtime)
            from->digest = op->from.digest;
        if (!entry->change->version && !op->partial)
            entry->op.to.digest = op->to.digest;
    }
}

static SB_RESULT fill_pass(sb_pass *pass, const sb_draft *draft)
{
    os_status status;
    SB_TRY(draft_damaged(draft, os_open_beneath(draft->dir, DRAFT_CONTENT, &pass->source)));
    SB_TRY(error_unless(os_open_file(draft->dir, DRAFT_BASELINES, &pass->baselines, &status), SB_NOT_FOUND));
    pass->entries.items = SB_NEW(pass->arena, pass_entry, draft->changes.count);
    SB_EACH(change, draft->changes) {
        // Build output keeps its time, so that it does not look newer than the person's later edits.
        pass->entries.items[pass->entries.count] =
            (pass_entry){{change->path, pass->entries.count, change->before, change->after,
                          .ignored = change->ignored, .partial = part_is_of_hunks(draft, change)},
                         change,
                         .keeps_time = change->ignored};
        pass->entries.count++;
    }
    recall_attempt(pass, draft);
    return SB_OK;
}

sb_error request_commit(const sb_call *call)
{
    sb_writer *writer = call->role;
    const sb_commit_draft *request = call->request;
    sb_parsed_policy policy;
    sb_outcome recovered;
    SCOPED_SESSION session = NO_SESSION;
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(policy_parse(call->arena, &writer->site, &request->policy, &policy));
    SB_TRY(session_begin(call, &session));
    SB_TRY(pass_recover(&session, false, &recovered));
    SB_TRY(draft_find(call->arena, &writer->site, writer->drafts, request->draft, &draft));
    SB_TRY(draft_lock(&draft));
    SB_TRY(draft_read(call->arena, &draft, true));

    draft_part part = {0};
    sb_error error = draft_check_use(&draft, session.workspace_id, request->revision);
    if (!error)
        error = part_choose(call->arena, &draft, session.workspace, request, &part);
    sb_draft chosen = draft;
    chosen.changes = part.changes;
    sb_transaction record = new_record(&session, request, &chosen);
    SCOPED_PASS pass = pass_new(&session, &record);
    pass.draft = &draft;
    pass.keeps_draft = draft.header.info.named || !part.whole;
    if (!error)
        error = check_approval(&session, request, &chosen, &policy.stored);
    if (!error)
        error = fill_pass(&pass, &chosen);
    if (!error)
        error = pass_run(&pass);
    part_tidy(&chosen, &part);
    record.info.id = pass.opened ? record.info.id : "";
    sb_outcome outcome = {record.info.id, STATE_COMMITTED, record.info.changes};
    outcome.audit_failed =
        !session_audit(&session, EVENT_COMMIT, &record.info, error ? error_names[error->code] : "committed");
    SB_TRY(error);
    outcome.remaining = part.whole ? 0 : draft.changes.count;
    outcome.revision = outcome.remaining ? draft.header.info.revision : "";
    if (*recovered.transaction)
        SB_PUSH(call->arena, &outcome.notes,
                arena_format(call->arena, "first rolled back the unfinished work on transaction %s",
                             recovered.transaction));
    retention_apply(&session, &policy.stored, &outcome.notes);
    return SB_SEND(call->peer, &outcome);
}
