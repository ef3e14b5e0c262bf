#include "common/store/change_set.h"

#include "tests/unit/support/fixture.h"

#include <unistd.h>

FIXTURE_SUITE(change_set);

#define CREATED(name)                               \
    {                                               \
        .path = (name), .after = {.kind = OS_FILE } \
    }
#define STORED(claimed, ...) \
    store_and_read(claimed, (change_list){(sb_change[]){__VA_ARGS__}, SB_COUNT(((sb_change[]){__VA_ARGS__}))})

static sb_draft_header header;
static change_list changes;

static SB_RESULT store_and_read(uint64_t claimed, change_list written)
{
    ASSERT_OK(
        change_set_write(fixture_dir, &(sb_draft_header){.info = {.id = "ab", .changes = claimed}}, written));
    return change_set_read(&fixture_arena, fixture_dir, &header, &changes);
}

Test(change_set, what_was_written_is_read)
{
    sb_change link = {
        .path = "a/\xff", .before = {.kind = OS_SYMLINK, .target = "t", .mtime = -5}, .held = true};
    ASSERT_OK(STORED(3, CREATED("a"), link, CREATED("a.c")));
    cr_expect_str_eq(header.info.id, "ab");
    cr_assert_eq(changes.count, 3);
    cr_expect_str_eq(changes.items[1].path, "a/\xff");
    cr_expect_str_eq(changes.items[1].before.target, "t");
    cr_expect(changes.items[1].before.mtime == -5 && changes.items[1].held);
}

Test(change_set, a_draft_is_sealed_only_while_it_has_a_set)
{
    bool exists;
    ASSERT_OK(store_and_read(0, (change_list){0}));
    ASSERT_OK(change_set_flush(fixture_dir));
    ASSERT_OK(change_set_exists(fixture_dir, &exists));
    cr_expect(exists && changes.count == 0);
    ASSERT_OK(change_set_remove(fixture_dir));
    ASSERT_OK(change_set_exists(fixture_dir, &exists));
    cr_expect_not(exists);
    ASSERT_FAILS(SB_NOT_FOUND, change_set_read(&fixture_arena, fixture_dir, &header, NULL));
}

Test(change_set, a_path_that_leaves_the_workspace_is_damage)
{
    const char *paths[] = {"", "..", "../a", "/a", "a/../../b", ".ycode-sandbox-1/a"};
    for (size_t i = 0; i < SB_COUNT(paths); i++)
        ASSERT_FAILS(SB_DAMAGED, STORED(1, CREATED(paths[i])));
}

Test(change_set, disorder_and_repeats_are_damage)
{
    ASSERT_FAILS(SB_DAMAGED, STORED(2, CREATED("a.c"), CREATED("a/b")));
    ASSERT_FAILS(SB_DAMAGED, STORED(2, CREATED("a"), CREATED("a")));
}

Test(change_set, states_that_no_commit_can_act_on_are_damage)
{
    ASSERT_FAILS(SB_DAMAGED, STORED(1, {.path = "a"}));
    ASSERT_FAILS(SB_DAMAGED, STORED(1, {.path = "a", .after = {.kind = OS_SPECIAL}}));
    ASSERT_FAILS(SB_DAMAGED, STORED(1, {.path = "a", .before = {.kind = OS_SPECIAL}}));
}

Test(change_set, a_wrong_count_is_damage)
{
    ASSERT_FAILS(SB_DAMAGED, STORED(1, CREATED("a"), CREATED("b")));
    ASSERT_FAILS(SB_DAMAGED, STORED(3, CREATED("a"), CREATED("b")));
    ASSERT_FAILS(SB_DAMAGED, STORED(UINT32_MAX, CREATED("a")));
}

Test(change_set, the_header_can_be_read_without_the_rest)
{
    ASSERT_OK(STORED(1, CREATED("a")));
    cr_assert_eq(truncate("changes", (off_t)fixture_status("changes").size - 1), 0);
    ASSERT_OK(change_set_read(&fixture_arena, fixture_dir, &header, NULL));
    ASSERT_FAILS(SB_DAMAGED, change_set_read(&fixture_arena, fixture_dir, &header, &changes));
}

Test(change_set, a_change_of_kind_is_an_update_with_the_new_kind)
{
    sb_file_state file = {.kind = OS_FILE, .links = 2}, directory = {.kind = OS_DIRECTORY};
    sb_change_info created = change_describe(&(sb_change){.after = file});
    sb_change_info replaced = change_describe(&(sb_change){.before = file, .after = directory});
    sb_change_info deleted = change_describe(&(sb_change){.before = file});
    cr_expect(created.op == OP_CREATE && created.kind == OS_FILE && !created.hard_linked);
    cr_expect(replaced.op == OP_UPDATE && replaced.kind == OS_DIRECTORY && replaced.hard_linked);
    cr_expect(deleted.op == OP_DELETE && deleted.kind == OS_FILE && !deleted.hard_linked);
}
