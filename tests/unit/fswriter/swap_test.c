// The phases one at a time, with someone else's work between them.
#include "common/store/content.h"
#include "fswriter/phases.h"
#include "tests/unit/support/fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

static sb_change change;
static sb_pass pass;

// A pass that replaces d/a, staged and not yet checked.
static void begin(void)
{
    fixture_begin();
    signal(SIGIO, SIG_IGN);
    fixture_write("w/d/a", "1");
    fixture_write("slots/0", "2");
    os_status old = fixture_status("w/d/a"), new = fixture_status("slots/0"), parent = fixture_status("w/d");
    change = (sb_change){"d/a", state_of(&old), state_of(&new), parent.inode, parent.birth};
    pass = (sb_pass){.arena = &fixture_arena, .workspace = fixture_open("w"), .slots = fixture_open("slots")};
    SB_PUSH(&fixture_arena, &pass.entries, (pass_entry){{"d/a", 0, change.before, change.after}, &change});
}

TestSuite(swap, .init = begin, .fini = fixture_end);

static void swap_and_flush(void)
{
    ASSERT_OK(pass_check(&pass));
    ASSERT_OK(pass_swap(&pass));
    ASSERT_OK(barrier_swapped(&pass));
    ASSERT_OK(pass_recheck(&pass));
    cr_assert_str_eq(fixture_read("w/d/a"), "2");
}

// It keeps the size and the time, so that only the ctime tells.
static void edit_quietly(const char *path)
{
    os_status before = fixture_status(path);
    while (fixture_status(path).ctime == before.ctime)
        fixture_write(path, "3");
    ASSERT_OK(os_set_time_at(fixture_dir, path, before.mtime));
}

Test(swap, a_stale_change_conflicts_whatever_is_there_now)
{
    change.stale = true;
    ASSERT_FAILS(SB_CONFLICT, pass_check(&pass));
}

Test(swap, an_edit_after_the_check_is_not_displaced)
{
    ASSERT_OK(pass_check(&pass));
    edit_quietly("w/d/a");
    ASSERT_FAILS(SB_CONFLICT, pass_swap(&pass));
    cr_expect_str_eq(fixture_read("w/d/a"), "3");
}

Test(swap, an_edit_of_the_displaced_file_is_noticed)
{
    swap_and_flush();
    edit_quietly("slots/0");
    ASSERT_FAILS(SB_CONFLICT, pass_recheck(&pass));
}

Test(swap, a_writer_who_has_the_displaced_file_open_is_noticed)
{
    swap_and_flush();
    OS_SCOPED os_handle file = open("slots/0", O_WRONLY);
    cr_assert_neq(file, OS_NONE);
    ASSERT_FAILS(SB_CONFLICT, pass_recheck(&pass));
}

Test(swap, a_parent_that_was_replaced_after_the_swap_is_noticed)
{
    swap_and_flush();
    cr_assert_eq(rename("w/d", "aside"), 0);
    fixture_mkdir("w/d");
    ASSERT_FAILS(SB_CONFLICT, pass_recheck(&pass));
}
