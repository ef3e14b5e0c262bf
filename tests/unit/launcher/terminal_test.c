#include "launcher/run/linux/terminal.h"

#include "common/os/stream.h"
#include "tests/unit/support/fixture.h"

#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

FIXTURE_SUITE(terminal);

static init_order order = {.streams = {OS_NONE, OS_NONE, OS_NONE}};

static os_handle join(void)
{
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    order.hand_over = ends[0];
    return ends[1];
}

static void expect_size(unsigned rows, unsigned columns)
{
    struct winsize size;
    cr_assert_eq(ioctl(order.streams[0], TIOCGWINSZ, &size), 0);
    cr_expect(size.ws_row == rows && size.ws_col == columns);
}

Test(terminal, the_launcher_gets_the_other_side_of_the_commands_streams)
{
    os_handle outside = join();
    ASSERT_OK(terminal_open(&(sb_view_plan){.rows = 50, .columns = 132}, &order));
    os_handle master = terminal_receive(outside);
    char byte;
    size_t got;
    ASSERT_OK(os_send(order.streams[2], bytes_of("x")));
    ASSERT_OK(os_receive(master, &byte, 1, &got));
    cr_expect_eq(byte, 'x');
    expect_size(50, 132);
    terminal_resize(master, 0, 0);
    expect_size(24, 80);
}

Test(terminal, errors_that_were_redirected_stay_apart)
{
    join();
    order.errors_apart = true;
    ASSERT_OK(terminal_open(&(sb_view_plan){0}, &order));
    cr_expect(isatty(order.streams[1]));
    cr_expect_eq(order.streams[2], OS_NONE);
}

Test(terminal, there_is_none_if_init_died_first)
{
    os_handle outside = join();
    os_close(&order.hand_over);
    cr_expect_eq(terminal_receive(outside), OS_NONE);
}
