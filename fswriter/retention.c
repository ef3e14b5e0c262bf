// Caps a workspace's history. The journal says `expired` before an undo copy goes, so a crash can
// leave only spare files, which the next round removes.
#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/os/system.h"
#include "common/paths/policy.h"
#include "common/store/tree.h"
#include "fswriter/plan.h"
#include "fswriter/requests.h"
#include "fswriter/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ALWAYS_KEPT = 10, WINDOW = 256, DAYS_MAX = 36500 };

typedef SB_LIST(sb_transaction *) transaction_choice;

typedef struct {
    sb_session *session;
    sb_sweep sweep;
    uint64_t cap;
    transaction_list records; // the last active first
    sb_ledger ledger;
    bool changed;
} round_state;

// What is damaged stays, for `verify` to show.
static SB_RESULT expire(round_state *self, sb_transaction *record, const char *reason)
{
    // A program that had the file open all along may have written to it after it became an undo copy.
    sb_error error = undo_copies_check(self->session->shelf, record, false);
    if (error)
        return error_unless(error, SB_DAMAGED);
    record->info.state = STATE_EXPIRED;
    self->ledger.undo_bytes -= record->info.undo_bytes;
    record->info.undo_bytes = 0;
    self->changed = true;
    if (!self->sweep.dry_run)
        session_audit(self->session, EVENT_EXPIRY, &record->info, "expired");
    return sweep_report(&self->sweep, "transaction", record->info.id, reason);
}

static int newest_first(const void *a, const void *b)
{
    uint64_t one = (*(sb_transaction *const *)a)->number, other = (*(sb_transaction *const *)b)->number;
    return (one < other) - (one > other);
}

static int largest_first(const void *a, const void *b)
{
    uint64_t one = (*(sb_transaction *const *)a)->info.undo_bytes,
             other = (*(sb_transaction *const *)b)->info.undo_bytes;
    return one == other ? newest_first(b, a) : (one < other) - (one > other);
}

static transaction_choice expendable(round_state *self)
{
    transaction_choice choice = {0};
    SB_EACH(record, self->records) {
        if (transaction_holds_copies(record)) {
            SB_PUSH(self->session->arena, &choice, record);
            self->ledger.undo_bytes += record->info.undo_bytes;
        }
    }
    if (choice.count)
        qsort(choice.items, choice.count, sizeof(sb_transaction *), newest_first);
    // One that is spared only for being among the newest is due as soon as it no longer is.
    self->ledger.oldest = os_now();
    for (size_t i = 0; i < SB_MIN(choice.count, ALWAYS_KEPT); i++)
        self->ledger.oldest = SB_MIN(self->ledger.oldest, choice.items[i]->info.updated);
    if (choice.count <= ALWAYS_KEPT)
        return (transaction_choice){0};
    choice = (transaction_choice){choice.items + ALWAYS_KEPT, choice.count - ALWAYS_KEPT};
    qsort(choice.items, choice.count, sizeof(sb_transaction *), largest_first);
    return choice;
}

// Going a tenth below the cap spares the next commits a round of their own.
static SB_RESULT choose(round_state *self)
{
    transaction_choice choice = expendable(self);
    SB_EACH(record, choice)
        if ((*record)->info.updated < self->sweep.cutoff)
            SB_TRY(expire(self, *record, "it is too old"));
    uint64_t goal = self->ledger.undo_bytes > self->cap ? self->cap - self->cap / 10 : self->cap;
    SB_EACH(record, choice)
        if (self->ledger.undo_bytes > goal && (*record)->info.undo_bytes)
            SB_TRY(expire(self, *record, "history is over its size"));
    SB_EACH(record, self->records)
        if (transaction_holds_copies(record) && record->info.updated >= self->sweep.cutoff)
            self->ledger.oldest = SB_MIN(self->ledger.oldest, record->info.updated);
    return SB_OK;
}

// One record for each transaction. One without undo copies is listed for as long again, then forgotten.
static SB_RESULT compact(round_state *self)
{
    sb_channel *journal = &self->session->writer->journal;
    int64_t forget_before = self->sweep.cutoff - (os_now() - self->sweep.cutoff);
    sb_error error = SB_OK;
    size_t unanswered = 0;
    self->records.items[0].ledger = self->ledger;
    for (size_t i = self->records.count; i-- > 0 && !error;) {
        const sb_transaction *record = &self->records.items[i];
        if (i > 0 && !transaction_holds_copies(record) && record->info.updated < forget_before)
            continue;
        SB_TRY(channel_request(journal, SB_MESSAGE(&(sb_rewrite_history){*record, i == 0})));
        if (++unanswered < WINDOW && i > 0)
            continue;
        for (; unanswered; unanswered--) {
            sb_error answer = channel_await_done(journal);
            error = error ? error : answer;
        }
    }
    return error;
}

static int by_id(const void *a, const void *b)
{
    return strcmp(((const sb_transaction *)a)->info.id, ((const sb_transaction *)b)->info.id);
}

// A store that the journal does not name may be what `--keep-current` left, so it gets its full time.
static SB_RESULT remove_if_spare(round_state *self, const char *name)
{
    SB_SCOPED_ARENA arena = {0};
    os_dir shelf = self->session->shelf;
    sb_transaction wanted = {.info.id = arena_copy(&arena, name, strcspn(name, "."))};
    const sb_transaction *record =
        self->records.count ? bsearch(&wanted, self->records.items, self->records.count, sizeof wanted, by_id)
                            : NULL;
    if (record && text_equal(name, store_name(&arena, record, record->kept)))
        return transaction_holds_copies(record) || self->sweep.dry_run ? SB_OK : tree_remove(shelf, name);
    OS_SCOPED os_dir store = OS_NONE;
    os_status plan;
    SB_TRY(os_open_beneath(shelf, name, &store));
    SB_TRY(os_status_at(store, PLAN_NAME, &plan));
    if (plan.kind != OS_ABSENT && plan.mtime >= self->sweep.cutoff)
        return SB_OK;
    SB_TRY(sweep_report(&self->sweep, "leftover", name, "no transaction needs it"));
    return self->sweep.dry_run ? SB_OK : tree_remove(shelf, name);
}

static SB_RESULT remove_spare_stores(round_state *self)
{
    os_entries stores;
    SB_TRY(os_list(self->session->arena, self->session->shelf, &stores));
    if (self->records.count)
        qsort(self->records.items, self->records.count, sizeof(sb_transaction), by_id);
    SB_EACH(store, stores)
        SB_TRY(error_unless(remove_if_spare(self, store->name), SB_NOT_FOUND));
    return SB_OK;
}

// Nothing goes while a pass is open: its rollback may need the draft, the store or the record.
static SB_RESULT run_round(sb_session *session, sb_sweep sweep, uint64_t cap, sb_ledger *ledger)
{
    round_state self = {session, sweep, cap, .ledger.transactions = session->last.ledger.transactions};
    if (session->last.step != STEP_SETTLED)
        return SB_OK;
    SB_TRY(writer_find(session->writer, session->arena,
                       &(sb_find_transactions){session->workspace_id, .by_activity = true}, &self.records));
    SB_TRY(choose(&self));
    if (self.records.count && !sweep.dry_run &&
        (self.changed || sweep.peer || session->last.ledger.oldest < sweep.cutoff))
        SB_TRY(compact(&self));
    *ledger = self.ledger;
    SB_TRY(remove_spare_stores(&self));
    return sweep_drafts(&sweep, session->writer->drafts, session->workspace_id);
}

static int64_t cutoff_of(const sb_policy *policy)
{
    return SB_MAX(os_now() - (int64_t)SB_MIN(policy->history_days, DAYS_MAX) * SB_DAY, 0);
}

// A day's slack, so that a steady flow of commits pays for one round a day.
void retention_apply(sb_session *session, const sb_policy *policy, sb_texts *notes)
{
    sb_sweep sweep = {.cutoff = cutoff_of(policy)};
    sb_ledger ledger = session->last.ledger;
    sb_error error = SB_OK;
    if (ledger.undo_bytes > policy->history_bytes || ledger.oldest < sweep.cutoff - SB_DAY) {
        error = run_round(session, sweep, policy->history_bytes, &ledger);
        if (!error)
            error = SB_TELL(&session->writer->journal, &(sb_trim_audit){sweep.cutoff});
    }
    uint64_t named = sweep_named_bytes(session->writer->drafts, session->workspace_id);
    if (error)
        SB_PUSH(session->arena, notes,
                arena_format(session->arena, "old history was not removed: %s", error->message));
    else if (ledger.undo_bytes + named > policy->history_bytes)
        SB_PUSH(session->arena, notes,
                arena_format(session->arena,
                             "history holds %" PRIu64 " bytes, over its cap of %" PRIu64
                             ": %sthe ten newest transactions are always kept",
                             ledger.undo_bytes + named, policy->history_bytes,
                             named ? "named drafts and " : ""));
}

static SB_RESULT add_shelves(sb_arena *arena, os_dir area, sb_texts *ids)
{
    os_entries shelves;
    SB_TRY(os_list(arena, area, &shelves));
    SB_EACH(shelf, shelves)
        if (id_is_valid(shelf->name) && !texts_include(*ids, shelf->name))
            SB_PUSH(arena, ids, shelf->name);
    return SB_OK;
}

static SB_RESULT clean_history(const sb_call *call, const char *workspace_id, sb_sweep sweep, uint64_t cap)
{
    SCOPED_SESSION session = NO_SESSION;
    sb_ledger ledger;
    SB_TRY(session_begin_upkeep(call, workspace_id, &session));
    return run_round(&session, sweep, cap, &ledger);
}

sb_error request_clean_up(const sb_call *call)
{
    sb_writer *writer = call->role;
    const sb_clean_up *request = call->request;
    sb_parsed_policy policy;
    sb_texts ids = {0};
    SB_TRY(policy_parse(call->arena, &writer->site, &request->policy, &policy));
    SB_TRY(add_shelves(call->arena, writer->transactions, &ids));
    size_t with_history = ids.count; // the rest have only drafts
    SB_TRY(add_shelves(call->arena, writer->drafts, &ids));
    sb_sweep sweep = {call->peer, request->dry_run, cutoff_of(&policy.stored)};
    sb_error first = SB_OK; // one workspace's trouble does not stop the others' cleaning
    SB_EACH(id, ids) {
        sb_error error = id < ids.items + with_history
                             ? clean_history(call, *id, sweep, policy.stored.history_bytes)
                             : sweep_drafts(&sweep, writer->drafts, *id);
        first = first ? first : error;
    }
    if (!sweep.dry_run)
        SB_TRY(SB_TELL(&writer->journal, &(sb_trim_audit){sweep.cutoff}));
    return first;
}
