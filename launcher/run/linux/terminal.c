#include "launcher/run/linux/terminal.h"

#include "common/os/linux/native.h"
#include "common/os/linux/network.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>

enum { USUAL_ROWS = 24, USUAL_COLUMNS = 80 };

void terminal_resize(os_handle master, uint64_t rows, uint64_t columns)
{
    ioctl(master, TIOCSWINSZ, &(struct winsize){rows ? rows : USUAL_ROWS, columns ? columns : USUAL_COLUMNS});
}

sb_error terminal_open(const sb_view_plan *plan, init_order *order)
{
    OS_SCOPED os_handle master = OS_NONE;
    SB_TRY(linux_opened(open("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC), "/dev/ptmx", &master));
    LINUX_TRY(unlockpt(master), "unlock", "the terminal");
    terminal_resize(master, plan->rows, plan->columns);
    for (int i = 0; i < (order->errors_apart ? 2 : 3); i++) {
        os_close(&order->streams[i]);
        SB_TRY(linux_opened(ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC), "the terminal",
                            &order->streams[i]));
    }
    return parcel_send(order->hand_over, SB_MESSAGE(&(sb_done){}), master)
               ? SB_OK
               : linux_error("hand over", "the terminal");
}

os_handle terminal_receive(os_handle hand_over)
{
    SB_SCOPED_ARENA arena = {0};
    os_handle master;
    parcel_receive(hand_over, &arena, done_schema, &(sb_done){}, &master);
    return master;
}
