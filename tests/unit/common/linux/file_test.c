#include "common/os/file.h"

#include "common/store/content.h"
#include "tests/unit/support/fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

FIXTURE_SUITE(os_file);

Test(os_file, only_a_regular_file_opens_and_a_fifo_does_not_hang)
{
    fixture_write("directory/file", "");
    cr_assert(mkfifo("fifo", 0600) == 0 && symlink("directory/file", "link") == 0);
    const char *names[] = {"directory", "fifo", "link", "missing"};
    size_t before = fixture_open_handles();
    for (size_t i = 0; i < SB_COUNT(names); i++)
        ASSERT_FAILS(SB_NOT_FOUND, os_open_file(fixture_dir, names[i], &(os_file){0}, &(os_status){0}));
    cr_expect_eq(fixture_open_handles(), before);
}

Test(os_file, a_new_file_is_private_and_never_made_through_a_link)
{
    OS_SCOPED os_file file = OS_NONE;
    cr_assert_eq(symlink("target", "link"), 0);
    ASSERT_FAILS(SB_EXISTS, os_create_file(fixture_dir, "link", &file));
    ASSERT_FAILS(SB_NOT_FOUND, os_open_or_create(fixture_dir, "link", &file));
    cr_expect_eq(fixture_status("target").kind, OS_ABSENT);
    ASSERT_OK(os_create_file(fixture_dir, "new", &file));
    cr_expect_eq(fixture_status("new").mode, 0600);
}

Test(os_file, a_read_is_short_only_at_the_end)
{
    char bytes[8] = {0};
    size_t got;
    fixture_write("file", "abcde");
    ASSERT_OK(os_read_at(fixture_open("file"), 3, bytes, sizeof bytes, &got));
    cr_expect_eq(got, 2);
    cr_expect_str_eq(bytes, "de");
    ASSERT_OK(os_read_at(fixture_open("file"), 99, bytes, sizeof bytes, &got));
    cr_expect_eq(got, 0);
}

Test(os_file, a_copy_takes_the_first_bytes)
{
    OS_SCOPED os_file to = OS_NONE;
    fixture_write("from", "abcde");
    ASSERT_OK(os_create_file(fixture_dir, "to", &to));
    ASSERT_OK(os_copy_content(fixture_open("from"), to, 4));
    cr_expect_str_eq(fixture_read("to"), "abcd");
}

Test(os_file, a_copy_keeps_holes)
{
    OS_SCOPED os_file from = OS_NONE;
    OS_SCOPED os_file to = OS_NONE;
    ASSERT_OK(os_create_file(fixture_dir, "from", &from));
    ASSERT_OK(os_create_file(fixture_dir, "to", &to));
    ASSERT_OK(os_write_at(from, 3 * SB_MIB + 1, bytes_of("one")));
    ASSERT_OK(os_write_at(from, 9 * SB_MIB - 1, bytes_of("two")));
    ASSERT_OK(os_truncate(from, 16 * SB_MIB));
    ASSERT_OK(os_copy_content(from, to, 16 * SB_MIB));
    bool equal;
    struct stat original, copy;
    ASSERT_OK(content_equal(from, to, &equal));
    cr_assert(fstat(from, &original) == 0 && fstat(to, &copy) == 0);
    cr_expect(equal);
    cr_expect_leq(copy.st_blocks, 2 * original.st_blocks);
}

Test(os_file, a_lock_excludes_until_its_handle_closes)
{
    os_dir holder = OS_NONE, other = fixture_open(".");
    ASSERT_OK(os_open_root(".", &holder));
    cr_expect_not(os_is_locked(other));
    ASSERT_OK(os_lock(holder, false));
    cr_expect(os_is_locked(other));
    ASSERT_FAILS(SB_BUSY, os_lock(other, false));
    os_close(&holder);
    ASSERT_OK(os_lock(other, false));
}

Test(os_file, writers_are_noticed_before_and_while_they_are_held_off)
{
    (void)signal(SIGIO, SIG_IGN);
    bool held;
    fixture_write("file", "");
    os_file reader = fixture_open("file"), writer = open("file", O_WRONLY);
    ASSERT_FAILS(SB_BUSY, os_hold_off_writers(reader, &held));
    os_close(&writer);
    ASSERT_OK(os_hold_off_writers(reader, &held));
    cr_assert(held);
    cr_expect_not(os_writer_is_waiting(reader));
    cr_expect_eq(open("file", O_WRONLY | O_NONBLOCK), -1);
    cr_expect(os_writer_is_waiting(reader));
}
