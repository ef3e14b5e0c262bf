#include "launcher/draft/seal.h"
#include "tests/unit/drafter/rig.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

RIG_SUITE(seal);

#define EXPECT_SEALED(words)                                   \
    do {                                                       \
        const char *sealed = rig_seal();                       \
        cr_expect_str_eq(sealed, words, "it was: %s", sealed); \
    } while (0)

Test(seal, lists_each_kind_of_change_in_tree_order)
{
    fixture_write("w/edited", "1");
    fixture_write("w/gone/a/b", "");
    fixture_write("w/mode", "1");
    fixture_write("w/to-file/a", "");
    fixture_write("w/to-tree", "");
    rig_link("w/link", "edited");
    const sb_draft_info *info = &rig_start("{}")->draft.header.info;
    fixture_write("d/edited", "2");
    fixture_mkdir("d/empty");
    rig_whiteout("d/gone");
    rig_link("d/link", "mode");
    fixture_write("d/mode", "1");
    cr_assert_eq(chmod("d/mode", 0755), 0);
    fixture_write("d/to-file", "");
    fixture_write("d/to-tree/a", "");
    fixture_write("d/to-tree.c", "");
    EXPECT_SEALED("~edited +empty/ -gone/ -gone/a/ -gone/a/b ~link ~mode ~to-file -to-file/a ~to-tree/ "
                  "+to-tree/a +to-tree.c");
    cr_expect(info->changes == 12 && info->deletions == 4 && info->held == 0);
}

Test(seal, the_same_again_is_no_change)
{
    fixture_write("w/a/same", "1");
    rig_link("w/link", "a");
    rig_start("{}");
    fixture_write("d/a/same", "1");
    rig_link("d/link", "a");
    rig_whiteout("d/never-there");
    EXPECT_SEALED("");
}

Test(seal, a_directory_made_anew_loses_what_it_lacks_at_every_depth)
{
    fixture_write("w/a/b/gone", "");
    fixture_write("w/a/b/same", "");
    fixture_write("w/a/gone", "");
    rig_start("{}");
    rig_opaque("d/a");
    fixture_write("d/a/b/same", "");
    EXPECT_SEALED("-a/b/gone -a/gone");
}

Test(seal, goes_deeper_than_it_keeps_handles)
{
    const char *deep = fixture_repeat("x/", 100);
    fixture_write(arena_format(&fixture_arena, "w/%sa", deep), "1");
    rig_start("{}");
    fixture_write(arena_format(&fixture_arena, "d/%sa", deep), "2");
    fixture_write("d/y", "");
    EXPECT_SEALED(arena_format(&fixture_arena, "~%sa +y", deep));
}

Test(seal, a_secret_keeps_its_parents_from_deletion)
{
    fixture_write("w/a/b/.env", "");
    fixture_write("w/a/b/plain", "");
    fixture_write("w/a/c/plain", "");
    rig_start("{}");
    rig_whiteout("d/a");
    EXPECT_SEALED("-a/b/plain -a/c/ -a/c/plain");
}

Test(seal, what_would_displace_a_secret_is_hidden_and_has_no_baseline)
{
    fixture_write("w/a/.env", "secret");
    fixture_write("w/b.pem", A_KEY);
    const sb_draft *draft = &rig_start("{}")->draft;
    fixture_write("d/a", "");
    fixture_write("d/b.pem", "");
    EXPECT_SEALED("~a[hidden] +b.pem[hidden]");
    cr_expect_eq(draft->changes.items[1].before.size, 0);
    cr_expect_eq(fixture_status("d/../" DRAFT_BASELINES).kind, OS_ABSENT);
}

Test(seal, marks_what_is_held_or_denied)
{
    fixture_write("w/.git/hooks/keep", "");
    rig_start("{\"filesystem\": {\"denyWrite\": [\"lock\"], \"allowRead\": [\"./k.pem\"]}}");
    fixture_write("d/.env", "");
    fixture_write("d/.git/hooks/pre-commit", "");
    fixture_write("d/k.pem", A_KEY);
    fixture_write("d/lock", "");
    fixture_write("d/node_modules/.envrc", "");
    fixture_write("d/sub/k.pem", A_KEY);
    fixture_write("d/sub/public.pem", "");
    EXPECT_SEALED("+.env[held] +.git/hooks/pre-commit[held] +k.pem +lock[denied] +node_modules/ "
                  "+node_modules/.envrc +sub/ +sub/k.pem[held] +sub/public.pem");
}

Test(seal, the_target_of_a_held_link_is_held)
{
    fixture_write("w/scripts/hook", "1");
    rig_link("w/.git/hooks/pre-commit", "../../scripts/hook");
    rig_start("{}");
    fixture_write("d/scripts/hook", "2");
    fixture_write("d/scripts/other", "");
    EXPECT_SEALED("~scripts/hook[held] +scripts/other");
}

Test(seal, rules_cover_each_link_of_a_chain)
{
    rig_link("w/.envrc", "middle");
    rig_link("w/middle", "end");
    rig_link("w/lock", "real-lock");
    rig_start("{\"filesystem\": {\"denyWrite\": [\"/lock\"]}}");
    fixture_write("d/middle", "");
    fixture_write("d/real-lock", "");
    EXPECT_SEALED("~middle[held] +real-lock[denied]");
}

Test(seal, a_link_to_a_secret_or_out_of_the_view_is_held)
{
    fixture_write("w/k.pem", A_KEY);
    rig_start("{}");
    rig_link("d/dangling", "nothing");
    rig_link("d/key", "k.pem");
    rig_link("d/named", ".env");
    rig_link("d/out", "../home");
    rig_link("d/system", "/usr/bin/env");
    EXPECT_SEALED("+dangling +key[held] +named[held] +out[held] +system");
}

Test(seal, what_the_person_changed_during_the_run_is_stale)
{
    const char *names[] = {"deleted", "edited", "replaced", "untouched"};
    for (size_t i = 0; i < SB_COUNT(names); i++)
        fixture_write(arena_format(&fixture_arena, "w/%s", names[i]), "1");
    fixture_write("older", "1");
    fixture_write("w/other", "1");
    fixture_write("w/parent/a", "1");
    rig_start("{}");
    for (size_t i = 0; i < SB_COUNT(names); i++)
        fixture_write(arena_format(&fixture_arena, "d/%s", names[i]), "2");
    rig_whiteout("d/created");
    fixture_write("d/parent/a", "2");

    fixture_write("w/created", "");
    fixture_write("w/edited", "3");
    fixture_write("w/other", "3");
    cr_assert(unlink("w/deleted") == 0 && rename("older", "w/replaced") == 0 &&
              rename("w/parent", "aside") == 0);
    fixture_write("w/parent/a", "1");
    EXPECT_SEALED(
        "-created[stale] ~deleted[stale] ~edited[stale] ~parent/a[stale] ~replaced[stale] ~untouched");
}

Test(seal, the_persons_change_of_a_directorys_mode_is_not_the_runs)
{
    fixture_mkdir("w/ours");
    fixture_mkdir("w/theirs");
    rig_start("{}");
    fixture_mkdir("d/ours");
    fixture_write("d/theirs/a", "");
    cr_assert(chmod("d/ours", 0700) == 0 && chmod("w/theirs", 0700) == 0 && chmod("d/theirs", 0700) == 0);
    EXPECT_SEALED("~ours/ +theirs/a");
}

Test(seal, keeps_the_old_bytes_of_small_text_only)
{
    fixture_write("w/a", "one\n");
    fixture_write_bytes("w/binary", LITERAL_BYTES("a\0b"));
    fixture_write("w/large", fixture_repeat("x", SB_MIB + 1));
    fixture_write("w/z", "two\n");
    const sb_draft *draft = &rig_start("{}")->draft;
    fixture_write("d/a", "");
    fixture_write("d/binary", "");
    fixture_write("d/large", "");
    rig_whiteout("d/z");
    EXPECT_SEALED("~a ~binary ~large -z");
    cr_expect_str_eq(fixture_read("d/../" DRAFT_BASELINES), "one\ntwo\n");
    const uint64_t ends[] = {4, 0, 0, 8};
    for (size_t i = 0; i < SB_COUNT(ends); i++)
        cr_expect_eq(draft->changes.items[i].baseline_end, ends[i]);
}

Test(seal, unreadable_content_is_opened_up_and_keeps_its_mode_in_the_change)
{
    const sb_draft *draft = &rig_start("{}")->draft;
    fixture_write("d/a/b", "text");
    cr_assert(link("d/a/b", "d/c") == 0 && chmod("d/c", 0) == 0 && chmod("d/a", 0) == 0);
    EXPECT_SEALED("+a/ +a/b +c");
    SB_EACH(change, draft->changes)
        cr_expect_eq(change->after.mode, 0, "%s", change->path);
    cr_expect_str_eq(fixture_read("d/a/b"), "text");
}

Test(seal, says_what_it_leaves_out)
{
    const sb_draft *draft = &rig_start("{}")->draft;
    fixture_write("d/.ycode-sandbox-x/a", "");
    fixture_write("d/tool", "");
    cr_assert(mkfifo("d/p", 0600) == 0 && mkfifo("d/q", 0600) == 0 && chmod("d/tool", 04755) == 0);
    EXPECT_SEALED("+tool");
    cr_expect_eq(draft->changes.items[0].after.mode, 0755);
    cr_expect_str_eq(
        rig_words(draft->header.info.notes),
        "skipped a socket, FIFO or device: p and 1 more skipped a reserved name: .ycode-sandbox-x "
        "dropped a setuid or setgid bit: tool");
}

static SB_RESULT seal_two_files_under(const char *limit, int value)
{
    open_run *run = rig_start(arena_format(&fixture_arena, "{\"limits\": {\"%s\": %d}}", limit, value));
    fixture_write("d/a", "123");
    fixture_write("d/b", "123");
    return seal(&drafter.site, run);
}

Test(seal, a_limit_can_be_reached_but_not_passed)
{
    const char *limits[] = {"draftEntries", "fileBytes", "draftBytes"};
    const int needed[] = {2, 3, 6};
    for (size_t i = 0; i < SB_COUNT(limits); i++) {
        ASSERT_OK(seal_two_files_under(limits[i], needed[i]));
        ASSERT_FAILS_SAYING(SB_LIMIT, limits[i], seal_two_files_under(limits[i], needed[i] - 1));
    }
}

Test(seal, the_nearest_gitignore_decides_but_brings_nothing_back_from_an_ignored_directory)
{
    fixture_write("w/.gitignore", "*.o\nbuild/\n");
    fixture_write("w/sub/.gitignore", "!keep.o\n/here\n");
    fixture_write("w/build/.gitignore", "!a\n");
    rig_start("{}");
    const char *paths[] = {"d/a.o",      "d/build/a",    "d/here",       "d/sub/b.o",
                           "d/sub/here", "d/sub/keep.o", "d/sub2/keep.o"};
    for (size_t i = 0; i < SB_COUNT(paths); i++)
        fixture_write(paths[i], "");
    EXPECT_SEALED("+a.o[ignored] +build/a[ignored] +here +sub/b.o[ignored] +sub/here[ignored] +sub/keep.o "
                  "+sub2/ +sub2/keep.o[ignored]");
}

Test(seal, a_gitignore_counts_as_the_run_left_it)
{
    fixture_write("w/.gitignore", "a\n");
    fixture_write("w/sub/.gitignore", "c\n");
    rig_start("{}");
    fixture_write("d/.gitignore", "b\n");
    fixture_write("d/a", "");
    fixture_write("d/b", "");
    rig_whiteout("d/sub/.gitignore");
    fixture_write("d/sub/c", "");
    EXPECT_SEALED("~.gitignore +a +b[ignored] -sub/.gitignore +sub/c");
}

Test(seal, a_run_that_is_never_sealed_leaves_no_draft)
{
    rig_start("{}");
    fixture_write("d/a", "");
    drafter_tidy(&drafter, false);
    cr_expect_eq(fixture_status("d/a").kind, OS_FILE);
    drafter_tidy(&drafter, true);
    cr_expect_eq(fixture_status("d/..").kind, OS_ABSENT);
}
