#include "clients/shell/connect.h"

#include "common/os/linux/native.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

sb_error connect_to_relay(const char *address, os_handle *stream)
{
    struct sockaddr_un native = {AF_UNIX};
    (void)snprintf(native.sun_path, sizeof native.sun_path, "%s", address);
    LINUX_TRY(*stream = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "connect to", address);
    LINUX_TRY(connect(*stream, (struct sockaddr *)&native, sizeof native), "connect to", address);
    return SB_OK;
}
