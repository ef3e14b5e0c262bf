#include "common/os/system.h"
#include "tests/unit/fswriter/rig.h"

#include <string.h>

RIG_SUITE(retention);

enum { ALWAYS_KEPT = 10 };

static int64_t age;

static sb_error backdate(sb_transaction *record)
{
    record->info.updated = record->ledger.oldest = os_now() - age;
    return SB_OK;
}

// Its undo copy has this size.
static const char *commit_deleting(size_t size)
{
    fixture_write("w/a", fixture_repeat("x", size));
    return rig_apply("-a");
}

static void commit_many(size_t count)
{
    while (count--)
        commit_deleting(0);
}

// Under a policy that lets them all stay for now.
static void commit_days_ago(int64_t days, size_t count)
{
    age = days * SB_DAY;
    rig_restart_journal(backdate);
    while (count--) {
        rig_draft("old=");
        ASSERT_OK(rig_commit_as((sb_commit_draft){.policy.json = bytes_of("{\"history\": {\"days\": 99}}")}));
    }
    rig_restart_journal(NULL);
}

static sb_policy_source cap_of(int bytes)
{
    return (sb_policy_source){
        "policy.json", bytes_of(arena_format(&fixture_arena, "{\"history\": {\"bytes\": %d}}", bytes))};
}

static void clean_up(int cap, bool dry_run)
{
    ASSERT_OK(rig_ask(request_clean_up, &(sb_clean_up){dry_run, cap_of(cap)}));
}

// The first letter of each transaction's state, oldest first.
static const char *states(void)
{
    transaction_list history = rig_history();
    char *letters = arena_alloc(&fixture_arena, history.count + 1);
    for (size_t i = 0; i < history.count; i++)
        letters[history.count - 1 - i] = *state_names[history.items[i].info.state];
    return letters;
}

Test(retention, the_largest_go_first_and_only_as_many_as_needed)
{
    const char *small = commit_deleting(100), *large = commit_deleting(1000);
    commit_deleting(200);
    commit_many(ALWAYS_KEPT);
    clean_up(1300, false);
    cr_expect_eq(findings, 0);
    clean_up(1299, true);
    cr_expect(findings == 1 && rig_stores() == 13 && !strchr(states(), 'e'));
    clean_up(1299, false);
    cr_expect_str_eq(states(), "ceccccccccccc");
    cr_expect_eq(rig_stores(), 12);
    ASSERT_FAILS(SB_EXPIRED, rig_undo(large));
    ASSERT_OK(rig_undo(small));
    cr_expect_eq(fixture_status("w/a").size, 100);
}

Test(retention, the_newest_stay_over_the_cap_and_a_commit_says_so)
{
    commit_deleting(100);
    commit_many(ALWAYS_KEPT - 2);
    rig_draft("b=");
    ASSERT_OK(rig_commit_as((sb_commit_draft){.policy = cap_of(99)}));
    cr_assert_eq(outcome.notes.count, 1);
    cr_expect_not_null(strstr(outcome.notes.items[0], "holds 100 bytes"));
    rig_draft("c=");
    ASSERT_OK(rig_commit_as((sb_commit_draft){.policy = cap_of(99)}));
    cr_expect_eq(outcome.notes.count, 0);
    cr_expect_str_eq(states(), "ecccccccccc");
}

Test(retention, what_is_old_expires_and_is_later_forgotten)
{
    commit_days_ago(61, 1);
    commit_days_ago(32, 1);
    commit_days_ago(29, 1 + ALWAYS_KEPT);
    clean_up(1000, false);
    cr_expect_str_eq(states(), "eccccccccccc");
    cr_expect_eq(rig_stores(), 1 + ALWAYS_KEPT);
    commit_many(1);
    cr_expect_eq(rig_history().items[0].number, 14);
}

Test(retention, a_commit_expires_old_history_but_for_the_newest)
{
    commit_days_ago(40, ALWAYS_KEPT);
    commit_many(1);
    cr_expect_str_eq(states(), "ecccccccccc");
    commit_many(1);
    cr_expect_str_eq(states(), "eecccccccccc");
}

Test(retention, an_undo_copy_that_someone_wrote_to_stays)
{
    commit_deleting(100);
    const char *copy = rig_stored("0");
    fixture_write(copy, "a late save");
    commit_many(ALWAYS_KEPT);
    clean_up(1, false);
    cr_expect_str_eq(fixture_read(copy), "a late save");
}

Test(retention, only_the_drafts_of_dead_runs_are_swept)
{
    rig_draft("a=1");
    fixture_mkdir("state/drafts/aa/01/" DRAFT_SCRATCH);
    fixture_mkdir("state/drafts/aa/02/" DRAFT_SCRATCH);
    fixture_mkdir("state/drafts/aa/03/" DRAFT_SCRATCH);
    ASSERT_OK(os_lock(fixture_open("state/drafts/aa/02"), false));
    ASSERT_OK(os_lock(fixture_open("state/drafts/aa/03/" DRAFT_SCRATCH), false));
    clean_up(1, false);
    cr_expect_eq(findings, 1);
    cr_expect_eq(fixture_status("state/drafts/aa/01").kind, OS_ABSENT);
    ASSERT_OK(rig_commit());
}
