#include "common/os/terminal.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static os_handle made_raw = OS_NONE;
static struct termios saved;

bool os_is_terminal(os_handle stream)
{
    return isatty(stream);
}

bool os_terminal_is_ours(os_handle stream)
{
    if (!isatty(stream))
        return false;
    pid_t foreground = tcgetpgrp(stream);
    return foreground < 0 || foreground == getpgrp(); // job control covers only the controlling one
}

void os_terminal_size(os_handle stream, uint64_t *rows, uint64_t *columns)
{
    struct winsize size;
    if (ioctl(stream, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
        *rows = size.ws_row;
        *columns = size.ws_col;
    }
}

void os_terminal_raw(os_handle stream)
{
    if (tcgetattr(stream, &saved) < 0)
        return;
    struct termios raw = saved;
    cfmakeraw(&raw);
    if (tcsetattr(stream, TCSADRAIN, &raw) == 0)
        made_raw = stream;
}

void os_terminal_restore(void)
{
    if (made_raw != OS_NONE)
        tcsetattr(os_take(&made_raw), TCSADRAIN, &saved);
}

void os_terminal_drop_typed_keys(os_handle stream)
{
    tcflush(stream, TCIFLUSH);
}
