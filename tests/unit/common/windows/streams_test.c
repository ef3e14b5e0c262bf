#include "common/os/process.h"
#include "common/os/stream.h"
#include "common/os/windows/native.h"
#include "tests/unit/support/fixture.h"
#include "tests/unit/support/windows/posix.h"

#include <string.h>

FIXTURE_SUITE(streams);

static os_handle reading, writing;

// Ours is overlapped. What Node gives a child is not.
static void make_pipe(bool overlapped)
{
    HANDLE ends[2];
    if (overlapped) {
        ASSERT_OK(os_pipe(&reading, &writing));
        return;
    }
    cr_assert(CreatePipe(&ends[0], &ends[1], NULL, 0));
    reading = (os_handle)ends[0];
    writing = (os_handle)ends[1];
}

static void *send_soon(void *text)
{
    Sleep(30);
    os_handle own = os_take(&writing);
    sb_ignore(os_send(own, bytes_of(text)));
    os_close(&own);
    return NULL;
}

static const char *receive_all(os_handle stream)
{
    SB_SCOPED_BUFFER all = {0};
    for (size_t got = 1; got; buffer_resize(&all, all.size + got))
        ASSERT_OK(os_receive(stream, buffer_reserve(&all, 4096), 4096, &got));
    return arena_text(&fixture_arena, buffer_text(&all));
}

Test(streams, waiting_takes_no_byte_and_leaves_no_handle, .timeout = 60)
{
    const char *text = fixture_repeat("\r\n\x1a", 100000);
    for (int overlapped = 0; overlapped < 2; overlapped++) {
        os_handle idle, idle_writing;
        int ready;
        ASSERT_OK(os_pipe(&idle, &idle_writing));
        make_pipe(overlapped);
        os_handle watched[] = {idle, reading, OS_NONE};
        size_t handles = fixture_open_handles();
        for (int timeout = 0; timeout < 20; timeout++) {
            ASSERT_OK(os_wait_readable(watched, SB_COUNT(watched), timeout % 3, &ready));
            cr_assert_eq(ready, -1);
        }
        cr_expect_eq(fixture_open_handles(), handles);
        ASSERT_OK(os_start_thread(send_soon, (void *)text));
        ASSERT_OK(os_wait_readable(watched, SB_COUNT(watched), OS_FOREVER, &ready));
        cr_expect(ready == 1 && strcmp(receive_all(reading), text) == 0);
        os_close(&idle_writing);
        ASSERT_OK(os_wait_readable(watched, 1, OS_FOREVER, &ready));
        cr_expect_eq(ready, 0);
    }
}

Test(streams, a_reader_that_has_gone_is_an_error)
{
    for (int overlapped = 0; overlapped < 2; overlapped++) {
        make_pipe(overlapped);
        os_close(&reading);
        ASSERT_FAILS(SB_CLOSED, os_send(writing, bytes_of("a")));
    }
}

Test(streams, an_event_can_be_waited_for_among_them)
{
    os_handle event = (os_handle)CreateEventW(NULL, TRUE, FALSE, NULL);
    int ready;
    ASSERT_OK(os_wait_readable(&event, 1, 5, &ready));
    cr_expect(ready == -1 && SetEvent(windows_handle(event)));
    ASSERT_OK(os_wait_readable(&event, 1, OS_FOREVER, &ready));
    cr_expect_eq(ready, 0);
}

Test(streams, a_child_has_its_streams_and_neither_other_handles_nor_our_environment, .timeout = 60)
{
    wchar_t system[MAX_PATH];
    os_handle unrelated, unrelated_writing, input, input_writing;
    os_process process;
    cr_assert(GetSystemDirectoryW(system, SB_COUNT(system)) && setenv("YSB_SECRET", "1", true) == 0);
    os_file shell = fixture_open(
        arena_format(&fixture_arena, "%s/cmd.exe", windows_portable_path(&fixture_arena, system)));
    ASSERT_OK(os_pipe(&unrelated, &unrelated_writing));
    cr_assert(
        SetHandleInformation(windows_handle(unrelated_writing), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
    make_pipe(false);
    input = reading, input_writing = writing;
    make_pipe(true);
    ASSERT_OK(os_spawn(shell, (const char *[]){"cmd", "/c", "set & pause & exit 7", NULL},
                       (os_handle[]){input, writing, OS_NONE}, 3, &process));
    os_close(&writing);
    os_close(&unrelated_writing);
    cr_expect_str_eq(receive_all(unrelated), ""); // while the child lives
    ASSERT_OK(os_send(input_writing, bytes_of("\r\n")));
    const char *printed = receive_all(reading);
    cr_expect(strstr(printed, "SystemRoot=") && !strstr(printed, "YSB_SECRET"), "%s", printed);
    cr_expect_str_eq(os_reap(&fixture_arena, process), "exited with code 7");
}
