#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/copies.h"
#include "common/store/tree.h"
#include "launcher/draft/copy/copy.h"
#include "launcher/draft/copy/transfer.h"
#include "tests/unit/drafter/rig.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static sb_copy *copy;
static copy_store store;
static bool lasting;

static void end(void)
{
    copy_release(&store, &copy);
    copy_store_release(&store);
    rig_end();
}

static void begin(void)
{
    rig_begin();
    store.cache = drafter.cache;
}

TestSuite(copy, .init = begin, .fini = end);

// From then on, `v` leads to the view.
static void fill_with(const char *policy, copy_base base)
{
    copy_release(&store, &copy);
    if (!lasting)
        copy_store_release(&store);
    const open_run *run = rig_start(policy);
    ASSERT_OK(copy_fill(&store, &(copy_source){&drafter.site, &run->survey, base, 0, lasting}, &copy));
    copy_lend(copy);
    ASSERT_OK(os_remove(fixture_dir, "v", OS_SYMLINK));
    rig_link("v", copy->path);
}

static void fill(void)
{
    fill_with("{}", (copy_base){0});
}

static void harvest(void)
{
    OS_SCOPED os_dir content = OS_NONE;
    ASSERT_OK(os_open_root("d", &content));
    ASSERT_OK(copy_harvest(copy, content));
}

// NOLINTNEXTLINE(misc-no-recursion): the trees of these tests are shallow
static void describe_into(sb_texts *words, const char *root, const char *path, bool with_modes)
{
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries entries;
    ASSERT_OK(os_open_root(path_join(&fixture_arena, root, path), &dir));
    ASSERT_OK(layer_list(&fixture_arena, text_equal(root, "d") ? copy : NULL, path, dir, &entries));
    SB_EACH(entry, entries) {
        const char *name = path_join(&fixture_arena, path, entry->name), *detail = "";
        const char *whole = path_join(&fixture_arena, root, name);
        if (entry->kind == OS_FILE)
            detail = fixture_read(whole);
        if (entry->kind == OS_SYMLINK)
            ASSERT_OK(os_read_link(&fixture_arena, dir, entry->name, &detail));
        if (with_modes)
            detail = arena_format(&fixture_arena, "%s:%o", detail, fixture_status(whole).mode);
        SB_PUSH(&fixture_arena, words,
                arena_format(&fixture_arena, "%s%c%s", name, "!=/>|"[entry->kind], detail));
        if (entry->kind == OS_DIRECTORY)
            describe_into(words, root, name, with_modes);
    }
}

// As words: file=content, directory/, link>target, special| and removed!
static const char *describe(const char *root, bool with_modes)
{
    sb_texts words = {0};
    describe_into(&words, root, "", with_modes);
    return rig_words(words);
}

#define ASSERT_TREE(root, expected) cr_assert_str_eq(describe(root, false), expected)

Test(copy, has_the_workspace_without_its_secrets)
{
    fixture_write("w/a", "1");
    fixture_write("w/sub/.env", "secret");
    fixture_write("w/sub/b", "2");
    fixture_write("w/.ssh/config", "secret");
    fixture_write("w/.git/config", "[remote \"o\"]\nurl=https://me:secret@example.org/r\n");
    rig_link("w/link", "a");
    cr_assert_eq(mkfifo("w/fifo", 0600), 0);
    fill();
    cr_assert_not(text_contains(bytes_of(describe("v", false)), "secret"));
    cr_assert(text_contains(fixture_read_bytes("v/.git/config"), "example.org"));
    ASSERT_OK(tree_remove(copy->view, ".git"));
    ASSERT_TREE("v", "a=1 link>a sub/ sub/b=2");
    cr_assert_eq(fixture_status("v/a").mtime, fixture_status("w/a").mtime);
    cr_assert_eq(fixture_status("v/sub").mtime, fixture_status("w/sub").mtime);
}

Test(copy, copies_again_only_what_changed)
{
    fixture_write("w/same", "1");
    fixture_write("w/edited", "1");
    fixture_write("w/gone/file", "1");
    fill();
    harvest();
    int64_t made = fixture_status("v/same").ctime, mtime = fixture_status("w/edited").mtime;
    fixture_write("w/edited", "2");
    ASSERT_OK(os_set_time_at(fixture_open("w"), "edited", mtime));
    ASSERT_OK(tree_remove(fixture_open("w"), "gone"));
    fill();
    ASSERT_TREE("v", "edited=2 same=1");
    cr_assert_eq(fixture_status("v/same").ctime, made);
}

Test(copy, loses_what_has_become_hidden)
{
    fixture_write("w/notes/plan", "1");
    fixture_write("w/a.pem", "public");
    fill();
    harvest();
    fixture_write("w/a.pem", A_KEY);
    fill_with("{\"filesystem\": {\"denyRead\": [\"notes/\"]}}", (copy_base){0});
    ASSERT_TREE("v", "");
}

Test(copy, leaves_out_a_file_that_gained_a_secret_since_the_survey)
{
    fixture_write("w/a.pem", "public");
    const open_run *run = rig_start("{}");
    fixture_write("w/a.pem", A_KEY);
    ASSERT_OK(copy_fill(&store, &(copy_source){&drafter.site, &run->survey}, &copy));
    ASSERT_TREE(copy->path, "");
}

Test(copy, says_what_it_could_not_read)
{
    fixture_write("w/shut", "1");
    cr_assert_eq(chmod("w/shut", 0), 0);
    fill();
    cr_assert_str_eq(copy->left_out, "left out of the view what could not be copied: shut");
    harvest();
    ASSERT_TREE("d", "");
}

Test(copy, harvests_exactly_what_the_run_changed)
{
    const char *files[] = {"same", "edited", "removed", "deep/er/edited", "deep/same", "old/file", "kind"};
    for (size_t i = 0; i < SB_COUNT(files); i++)
        fixture_write(path_join(&fixture_arena, "w", files[i]), "1");
    fill();
    int64_t mtime = fixture_status("v/edited").mtime;
    fixture_write("v/edited", "2");
    ASSERT_OK(os_set_time_at(copy->view, "edited", mtime));
    fixture_write("v/deep/er/edited", "2");
    cr_assert_eq(unlink("v/removed") | unlink("v/kind") | rename("v/old", "v/new") | mkfifo("v/fifo", 0600),
                 0);
    fixture_write("v/kind/file", "2");
    harvest();
    ASSERT_TREE("d", "deep/ deep/er/ deep/er/edited=2 edited=2 fifo| kind/ kind/file=2 new/ new/file=1 old! "
                     "removed!");
    fill();
    cr_assert_str_eq(describe("v", true), describe("w", true));
}

Test(copy, resets_the_directories_that_a_run_touched)
{
    fixture_write("w/sub/inner/file", "1");
    fill();
    if (setxattr("v/sub", "user.message", "hello", 5, 0) < 0)
        cr_skip_test("TMPDIR takes no extended attributes");
    cr_assert_eq(chmod("v/sub/inner", 0) | chmod("v/sub", 0) | chmod("v", 0), 0);
    harvest();
    fill();
    cr_assert_str_eq(describe("v", true), describe("w", true));
    cr_assert_lt(getxattr("v/sub", "user.message", NULL, 0), 0);
    cr_assert_eq(fixture_status("v/.").mode, fixture_status("w").mode);
}

Test(copy, is_thrown_away_after_a_run_that_died)
{
    fixture_write("w/a", "1");
    fill();
    harvest();
    fill();
    fixture_write("v/a", "2");
    os_close(&copy->view); // so that releasing it does no more than dying would
    fill();
    ASSERT_TREE("v", "a=1");
}

Test(copy, is_made_again_if_someone_altered_it_between_runs)
{
    fixture_write("w/sub/a", "1");
    fill();
    harvest();
    copy_release(&store, &copy);
    cr_assert_eq(unlink("v/sub/a"), 0);
    fill();
    ASSERT_TREE("v", "sub/ sub/a=1");
}

Test(copy, gives_each_run_its_own)
{
    fixture_write("w/a", "1");
    fill();
    sb_copy *other = NULL;
    ASSERT_OK(copy_fill(&store, &(copy_source){&drafter.site, &drafter.runs->survey}, &other));
    fixture_write("v/a", "2");
    ASSERT_TREE(other->path, "a=1");
    copy_release(&store, &other);
}

Test(copy, shows_a_draft_over_the_workspace)
{
    const char *files[] = {"w/edited", "w/removed/file", "w/same", "w/sub/same", "w/kind"};
    for (size_t i = 0; i < SB_COUNT(files); i++)
        fixture_write(files[i], "1");
    const char *drafted[] = {"base/edited", "base/kind/new", "base/lost/new", "base/sub/new"};
    for (size_t i = 0; i < SB_COUNT(drafted); i++)
        fixture_write(drafted[i], "2");
    sb_file_state file = {OS_FILE, 0640}, gone = {OS_ABSENT};
    sb_change changes[] = {{"edited", .after = file},       {"kind", .after = {OS_DIRECTORY, 0750}},
                           {"kind/new", .after = file},     {"link", .after = {OS_SYMLINK, .target = "same"}},
                           {"lost/new", .after = file},     {"removed", .after = gone},
                           {"removed/file", .after = gone}, {"sub/new", .after = file},
                           {"vanished/file", .after = gone}};
    fill();
    harvest();
    fill_with("{}", (copy_base){{changes, SB_COUNT(changes)}, fixture_open("base")});
    ASSERT_TREE("v", "edited=2 kind/ kind/new=2 link>same lost/ lost/new=2 same=1 sub/ sub/new=2 sub/same=1");
    cr_assert_eq(fixture_status("v/edited").mode, 0640);
    cr_assert_eq(fixture_status("v/kind").mode, 0750);
    cr_assert_eq(unlink("v/sub/new"), 0);
    harvest();
    ASSERT_TREE("d", "sub/ sub/new!");
    fill();
    cr_assert_str_eq(describe("v", true), describe("w", true));
}

Test(copy, lists_the_outermost_package_directories)
{
    fixture_write("w/app/node_modules/a/node_modules/b/index.js", "");
    fixture_write("w/.venv/lib/site-packages/c.py", "");
    fill();
    cr_assert_str_eq(rig_words(copy->packages), ".venv/lib/site-packages app/node_modules");
}

Test(copy, can_be_harvested_without_renaming)
{
    fixture_write("from/tree/shut/file", "1");
    rig_link("from/tree/link", "shut");
    fixture_mkdir("to");
    int64_t mtime = fixture_status("from/tree/shut/file").mtime;
    cr_assert_eq(chmod("from/tree/shut/file", 0) | chmod("from/tree/shut", 0100), 0);
    ASSERT_OK(transfer_by_copy(fixture_open("from"), fixture_open("to"), "tree"));
    cr_assert_eq(fixture_status("to/tree/shut").mode, 0100);
    cr_assert_eq(fixture_status("to/tree/shut/file").mode, 0);
    cr_assert_eq(fixture_status("to/tree/shut/file").mtime, mtime);
    cr_assert_eq(chmod("to/tree/shut/file", 0600) | chmod("to/tree/shut", 0700), 0);
    ASSERT_TREE("to", "tree/ tree/link>shut tree/shut/ tree/shut/file=1");
    ASSERT_TREE("from", "");
}

Test(copy, expires_when_idle_for_long_but_never_in_use)
{
    fixture_write("w/a", "1");
    fill();
    ASSERT_OK(os_set_time_at(copy->dir, COPY_STAMP, 1));
    expired_copies expired = {0};
    ASSERT_OK(copies_expire(&fixture_arena, drafter.cache, false, &expired));
    harvest();
    fill();
    harvest();
    copy_release(&store, &copy);
    ASSERT_OK(copies_expire(&fixture_arena, drafter.cache, false, &expired));
    cr_assert_eq(expired.count, 0);
    cr_assert_eq(utimensat(AT_FDCWD, "v/../" COPY_STAMP, (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    ASSERT_OK(copies_expire(&fixture_arena, drafter.cache, true, &expired));
    ASSERT_TREE("v", "a=1");
    ASSERT_OK(copies_expire(&fixture_arena, drafter.cache, false, &expired));
    cr_assert_eq(expired.count, 2);
    ASSERT_TREE("state/cache/copies", "");
}

static const char *random_path(const char *root)
{
    const char *path = root;
    for (uint64_t depth = fixture_random(3) + 1; depth; depth--)
        path = path_join(&fixture_arena, path, (const char *[]){"a", "a.b", "b"}[fixture_random(3)]);
    return path;
}

// Many of these fail, for a missing parent or a mode, which is as good as doing nothing.
static void disturb(const char *root)
{
    const char *path = random_path(root), *other = random_path(root);
    const char *text = arena_format(&fixture_arena, "%d", (int)fixture_random(10));
    OS_SCOPED os_handle file = OS_NONE;
    uint64_t action = fixture_random(10);
    int result = action < 3    ? mkdir(path, 0755)
                 : action == 3 ? remove(path)
                 : action == 4 ? rename(path, other)
                 : action == 5 ? (fixture_random(2) ? symlink("/nowhere/at/all", path) : link(path, other))
                 : action == 6 ? chmod(path, fixture_random(3) ? 0750 : 0555)
                               : (int)(file = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW, 0644));
    if (result >= 0 && file != OS_NONE)
        ASSERT_OK(os_write_at(file, 0, bytes_of(text)));
}

static void check_random_runs(void)
{
    for (int round = 0; round < 150; round++) {
        for (uint64_t edits = fixture_random(8); edits; edits--)
            disturb("w");
        fill();
        cr_assert_str_eq(describe("v", true), describe("w", true), "in round %d", round);
        for (uint64_t edits = fixture_random(12); edits; edits--)
            disturb("v");
        harvest();
    }
}

Test(copy, always_shows_the_present_workspace_and_nothing_of_an_earlier_run)
{
    check_random_runs();
}

Test(copy, does_so_too_when_it_goes_by_its_watches)
{
    lasting = true;
    check_random_runs();
    cr_assert_gt(copy->watch, 0);
}
