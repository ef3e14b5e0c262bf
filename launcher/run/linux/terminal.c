#include "launcher/run/linux/terminal.h"

#include "common/os/linux/native.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

enum { USUAL_ROWS = 24, USUAL_COLUMNS = 80 };

// One descriptor in transit. It points into itself, so it must stay where it is.
typedef struct {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    char byte;
    struct iovec data;
    struct msghdr message;
} parcel;

static struct cmsghdr *parcel_prepare(parcel *self)
{
    *self = (parcel){.data = {&self->byte, 1}};
    self->message = (struct msghdr){.msg_iov = &self->data,
                                    .msg_iovlen = 1,
                                    .msg_control = self->control,
                                    .msg_controllen = sizeof self->control};
    return (struct cmsghdr *)self->control;
}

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
    parcel out;
    struct cmsghdr *header = parcel_prepare(&out);
    *header = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &(int){(int)master}, sizeof(int));
    LINUX_TRY(sendmsg(order->hand_over, &out.message, 0), "hand over", "the terminal");
    return SB_OK;
}

os_handle terminal_receive(os_handle hand_over)
{
    parcel in;
    int master = -1;
    struct cmsghdr *header = parcel_prepare(&in);
    if (TEMP_FAILURE_RETRY(recvmsg(hand_over, &in.message, MSG_CMSG_CLOEXEC)) == 1 &&
        header->cmsg_type == SCM_RIGHTS)
        memcpy(&master, CMSG_DATA(header), sizeof master);
    return master;
}
