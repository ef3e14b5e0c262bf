#include "journald/journal.h"
#include "tests/unit/support/fixture.h"

#include <inttypes.h>

static journal_client client;
static SB_LIST(sb_message) replies;
static uint64_t highest;

static void begin(void)
{
    fixture_begin();
    fixture_mkdir("journal");
    client = (journal_client){fixture_open("journal"), "aa", .claim_lock = OS_NONE, .replacement = OS_NONE};
}

static void end(void)
{
    history_drop_claim(&client);
    fixture_end();
}

TestSuite(requests, .init = begin, .fini = end);

// The replies go through a file, so that they are decoded as a peer would.
static SB_RESULT ask(sb_error (*handle)(const sb_call *call), const void *request)
{
    __attribute__((cleanup(channel_close))) sb_channel peer = channel_open("a peer", OS_NONE, OS_NONE);
    os_status status;
    ASSERT_OK(os_remove(fixture_dir, "replies", OS_FILE));
    ASSERT_OK(os_create_file(fixture_dir, "replies", &peer.output));
    ASSERT_OK(os_open_file(fixture_dir, "replies", &peer.input, &status));
    ASSERT_OK(channel_finish(&peer, handle(&(sb_call){&client, &peer, &fixture_arena, request})));
    replies.count = 0;
    for (sb_message item;;) {
        SB_TRY(channel_next(
            &peer, &fixture_arena,
            SB_ALLOWED(transaction_schema, audit_link_schema, run_info_schema, finding_schema), &item));
        if (!item.schema)
            return SB_OK;
        SB_PUSH(&fixture_arena, &replies, item);
    }
}

static const sb_transaction *claim(const char *workspace_id)
{
    ASSERT_OK(ask(history_claim, &(sb_claim){workspace_id}));
    return replies.items[0].body;
}

// A transaction's id is its number.
static sb_transaction numbered(uint64_t number, unsigned state, unsigned step)
{
    highest = SB_MAX(highest, number);
    return (sb_transaction){.info = {.id = arena_format(&fixture_arena, "%" PRIu64, number),
                                     .state = state,
                                     .created = (int64_t)number},
                            .number = number,
                            .step = step,
                            .ledger.transactions = highest};
}

static void append(uint64_t number, unsigned state, unsigned step)
{
    ASSERT_OK(ask(history_append, &(sb_append_transaction){numbered(number, state, step)}));
}

static SB_RESULT rewrite(uint64_t number, bool last)
{
    return ask(history_rewrite, &(sb_rewrite_history){numbered(number, STATE_EXPIRED, STEP_SETTLED), last});
}

static SB_RESULT search(sb_find_transactions query)
{
    query.workspace_id = query.workspace_id ? query.workspace_id : "";
    query.id = query.id ? query.id : "";
    return ask(history_find, &query);
}

static const char *words(void)
{
    SB_SCOPED_BUFFER all = {0};
    SB_EACH(reply, replies) {
        const sb_transaction *record = SB_AS(transaction, *reply);
        const sb_run_info *run = SB_AS(run_info, *reply);
        const sb_audit_link *link = SB_AS(audit_link, *reply);
        buffer_add_text(&all, all.size ? " " : "");
        if (record)
            buffer_format(&all, "%s:%s", record->info.id, state_names[record->info.state]);
        else if (run)
            buffer_format(&all, "%s:%s:%" PRIu64, run->run_id, run->state, run->exit_code);
        else
            buffer_add_text(&all, link ? link->entry.run_id : ((const sb_finding *)reply->body)->name);
    }
    return arena_text(&fixture_arena, buffer_text(&all));
}

static const char *found(sb_find_transactions query)
{
    ASSERT_OK(search(query));
    return words();
}

#define FOUND(...) found((sb_find_transactions){__VA_ARGS__})

static void damage_first_record(const char *path)
{
    sb_bytes content = fixture_read_bytes(path);
    ((uint8_t *)content.data)[RECORDS_START + 8] ^= 1;
    fixture_write_bytes(path, content);
}

static void audit(int64_t time, unsigned event, const char *run_id)
{
    ASSERT_OK(ask(audit_append,
                  &(sb_audit_entry){time, event, "exited", .run_id = run_id, .exit_code = (uint64_t)time}));
}

Test(requests, a_history_is_written_only_under_a_claim)
{
    ASSERT_FAILS(SB_USAGE, ask(history_append, &(sb_append_transaction){0}));
    ASSERT_FAILS(SB_USAGE, rewrite(1, true));
    ASSERT_FAILS(SB_BAD_FRAME, ask(history_claim, &(sb_claim){"../aa"}));
    cr_expect_eq(claim("aa")->step, STEP_SETTLED);
    cr_expect(history_is_claimed(client.dir, "aa"));
    append(1, STATE_UNKNOWN, STEP_BEGUN);
    ASSERT_OK(ask(history_release, NULL));
    cr_expect_not(history_is_claimed(client.dir, "aa"));
    ASSERT_FAILS(SB_USAGE, ask(history_append, &(sb_append_transaction){0}));
    cr_expect_eq(claim("aa")->step, STEP_BEGUN);
}

Test(requests, an_unfinished_pass_needs_recovery_once_its_writer_is_gone)
{
    claim("aa");
    append(1, STATE_COMMITTED, STEP_SETTLED);
    cr_expect_str_eq(FOUND(.unsettled = true), "");
    append(2, STATE_UNKNOWN, STEP_BEGUN);
    cr_expect_str_eq(FOUND(), "2:unknown 1:committed");
    history_drop_claim(&client);
    cr_expect_str_eq(FOUND(.unsettled = true), "2:recovery-required");
    claim("aa");
    append(2, STATE_UNKNOWN, STEP_BLOCKED);
    cr_expect_str_eq(FOUND(.limit = 1), "2:recovery-required");
}

Test(requests, every_search_agrees_with_a_plain_table)
{
    enum { MOST = 30 };
    unsigned states[MOST + 1] = {0};
    claim("aa");
    for (int round = 0; round < 200; round++) {
        uint64_t number = 1 + fixture_random(SB_MIN(highest + 1, MOST)), limit = fixture_random(4);
        states[number] = STATE_COMMITTED + (unsigned)fixture_random(2);
        append(number, states[number], STEP_SETTLED);
        unsigned wanted = (unsigned)fixture_random(3);
        SB_SCOPED_BUFFER expected = {0};
        for (uint64_t each = highest, count = 0; each > 0 && (!limit || count < limit); each--)
            if (!wanted || states[each] == wanted)
                buffer_format(&expected, "%s%" PRIu64 ":%s", count++ ? " " : "", each,
                              state_names[states[each]]);
        cr_assert_str_eq(FOUND(.in_state = wanted, .limit = limit), buffer_text(&expected));
    }
}

Test(requests, searches_by_id_by_activity_and_everywhere)
{
    claim("aa");
    append(1, STATE_COMMITTED, STEP_SETTLED);
    append(3, STATE_UNDONE, STEP_SETTLED);
    append(1, STATE_UNDONE, STEP_SETTLED);
    claim("bb");
    append(2, STATE_COMMITTED, STEP_SETTLED);
    cr_expect_str_eq(FOUND(.by_activity = true), "1:undone 3:undone");
    cr_expect_str_eq(FOUND(.id = "1"), "1:undone");
    cr_expect_str_eq(FOUND(.id = "2"), "");
    cr_expect_str_eq(FOUND(.workspace_id = "bb"), "2:committed");
    cr_expect_str_eq(FOUND(.everywhere = true), "3:undone 2:committed 1:undone");
    ASSERT_FAILS(SB_USAGE, search((sb_find_transactions){"../aa"}));
}

Test(requests, a_search_reads_no_further_back_than_it_must_and_verify_reads_all)
{
    claim("aa");
    for (uint64_t number = 1; number <= 3; number++)
        append(number, STATE_COMMITTED, STEP_SETTLED);
    audit(1, EVENT_COMMIT, "a");
    ASSERT_OK(ask(journal_verify, NULL));
    cr_expect_str_eq(words(), "");
    damage_first_record("journal/aa");
    damage_first_record("journal/" AUDIT_NAME);
    cr_expect_str_eq(FOUND(.limit = 2), "3:committed 2:committed");
    ASSERT_FAILS(SB_DAMAGED, search((sb_find_transactions){0}));
    ASSERT_OK(ask(journal_verify, NULL));
    cr_expect_str_eq(words(), "audit aa");
}

Test(requests, a_rewrite_takes_effect_only_with_its_last_record)
{
    claim("aa");
    append(1, STATE_COMMITTED, STEP_SETTLED);
    ASSERT_OK(rewrite(1, false));
    cr_expect_str_eq(FOUND(.everywhere = true), "1:committed");
    claim("aa");
    ASSERT_OK(rewrite(2, false));
    ASSERT_OK(rewrite(3, true));
    append(4, STATE_COMMITTED, STEP_SETTLED);
    cr_expect_str_eq(FOUND(), "4:committed 3:expired 2:expired");
}

Test(requests, a_rewrite_that_lost_a_record_takes_no_more)
{
    claim("aa");
    append(1, STATE_COMMITTED, STEP_SETTLED);
    fixture_mkdir("journal/aa.new");
    cr_assert_not_null(rewrite(1, false));
    ASSERT_OK(os_remove(client.dir, "aa.new", OS_DIRECTORY));
    ASSERT_FAILS(SB_USAGE, rewrite(2, true));
    cr_expect_str_eq(FOUND(), "1:committed");
}

Test(requests, runs_are_paired_with_their_ends)
{
    audit(1, EVENT_RUN_STARTED, "a");
    audit(2, EVENT_RUN_STARTED, "b");
    audit(3, EVENT_RUN_STARTED, "c");
    audit(4, EVENT_RUN_ENDED, "a");
    audit(5, EVENT_COMMIT, "b");
    audit(6, EVENT_RUN_ENDED, "c");
    ASSERT_OK(ask(audit_list_runs, &(sb_list_runs){0}));
    cr_expect_str_eq(words(), "c:exited:6 b:unknown:0 a:exited:4");
}

Test(requests, a_limit_reads_only_the_newest_of_the_audit_log)
{
    ASSERT_OK(ask(audit_list, &(sb_list_audit){.limit = 2}));
    audit(1, EVENT_RUN_STARTED, "a");
    audit(2, EVENT_RUN_STARTED, "b");
    audit(3, EVENT_RUN_STARTED, "c");
    audit(4, EVENT_RUN_ENDED, "b");
    ASSERT_OK(ask(audit_list, &(sb_list_audit){.limit = 9}));
    cr_expect_str_eq(words(), "a b c b");
    damage_first_record("journal/" AUDIT_NAME);
    ASSERT_FAILS(SB_DAMAGED, ask(audit_list, &(sb_list_audit){0}));
    ASSERT_OK(ask(audit_list, &(sb_list_audit){.limit = 2}));
    cr_expect_str_eq(words(), "c b");
    ASSERT_OK(ask(audit_list_runs, &(sb_list_runs){.limit = 2}));
    cr_expect_str_eq(words(), "c:unknown:0 b:exited:4");
}

Test(requests, a_limit_counts_the_entries_of_one_workspace)
{
    const char *places[] = {"/one", "/one", "/one", "/other", "/other"}, *runs[] = {"a", "b", "c", "d", "e"};
    for (size_t i = 0; i < SB_COUNT(runs); i++)
        ASSERT_OK(ask(audit_append, &(sb_audit_entry){1, EVENT_RUN_STARTED, "", places[i], runs[i]}));
    ASSERT_OK(ask(audit_list, &(sb_list_audit){"/one", 2}));
    cr_expect_str_eq(words(), "b c");
    ASSERT_OK(ask(audit_list_runs, &(sb_list_runs){"/one", 1}));
    cr_expect_str_eq(words(), "c:unknown:0");
}

static const sb_audit_link *trim(int64_t before)
{
    ASSERT_OK(ask(audit_trim, &(sb_trim_audit){before}));
    ASSERT_OK(ask(audit_list, &(sb_list_audit){0}));
    return replies.count ? replies.items[0].body : NULL;
}

Test(requests, a_trimmed_audit_log_keeps_its_chain)
{
    cr_expect_null(trim(9));
    audit(1, EVENT_COMMIT, "a");
    audit(2, EVENT_COMMIT, "b");
    const sb_audit_link *first = trim(1);
    cr_expect_str_eq(words(), "a b");
    const sb_audit_link *second = trim(2);
    cr_expect_str_eq(words(), "b");
    cr_expect(bytes_equal(second->previous, first->hash));
    cr_expect_null(trim(3));
    audit(3, EVENT_COMMIT, "c");
    cr_expect(bytes_equal(trim(0)->previous, second->hash));
}
