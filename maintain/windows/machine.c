#include <winsock2.h>

#include "maintain/machine.h"

#include "launcher/windows/lease.h"
#include "maintain/windows/child.h"

// A container's packets are dropped, not refused.
enum { QUEUE = 4, CONNECT_SECONDS = 2 };

const char *machine_isolation_caveat(void)
{
    return "Windows isolation has not been run on real Windows by this release's makers. `ysb maintain "
           "self-test` checks it on this machine.";
}

const char *machine_temporary_directory(void)
{
    static sb_arena lasting;
    wchar_t path[MAX_PATH + 1] = L"";
    DWORD size = GetTempPathW(SB_COUNT(path), path);
    if (size > strlen("C:\\") && size < SB_COUNT(path))
        path[size - 1] = 0;
    return windows_portable_path(&lasting, path);
}

static struct sockaddr_in loopback(unsigned port)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {{.S_addr = htonl(INADDR_LOOPBACK)}}};
}

static SB_RESULT open_socket(os_handle *handle)
{
    WSADATA version;
    SetLastError((DWORD)WSAStartup(MAKEWORD(2, 2), &version));
    SOCKET opened =
        WSASocketW(AF_INET, SOCK_STREAM, 0, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    WINDOWS_TRY(opened != INVALID_SOCKET, "open", "a socket");
    *handle = (os_handle)opened;
    return SB_OK;
}

sb_error machine_listen(os_handle *listener, unsigned *port)
{
    struct sockaddr_in address = loopback(0);
    int size = sizeof address;
    SB_TRY(open_socket(listener));
    SOCKET server = (SOCKET)*listener;
    WINDOWS_TRY(bind(server, (struct sockaddr *)&address, size) == 0 && listen(server, QUEUE) == 0 &&
                    getsockname(server, (struct sockaddr *)&address, &size) == 0,
                "listen on", "loopback");
    *port = ntohs(address.sin_port);
    return SB_OK;
}

sb_error machine_connect(unsigned port)
{
    struct sockaddr_in address = loopback(port);
    OS_SCOPED os_handle stream = OS_NONE;
    SB_TRY(open_socket(&stream));
    fd_set connected = {1, {(SOCKET)stream}}, refused = connected;
    WINDOWS_TRY(ioctlsocket((SOCKET)stream, FIONBIO, &(u_long){1}) == 0 &&
                    (connect((SOCKET)stream, (struct sockaddr *)&address, sizeof address) == 0 ||
                     WSAGetLastError() == WSAEWOULDBLOCK) &&
                    select(0, NULL, &connected, &refused, &(TIMEVAL){CONNECT_SECONDS}) > 0 &&
                    connected.fd_count,
                "connect to", "loopback");
    return SB_OK;
}

// While the file is open, nobody can write it.
sb_error machine_leave_process(const char *path, unsigned seconds)
{
    SB_SCOPED_ARENA arena = {0};
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    WINDOWS_SCOPED HANDLE child = NULL;
    WINDOWS_SCOPED HANDLE file = CreateFileW(windows_long_path(&arena, path), GENERIC_READ, FILE_SHARE_READ,
                                             &inherited, OPEN_EXISTING, 0, NULL);
    WINDOWS_TRY(file != INVALID_HANDLE_VALUE, "open", path);
    return child_start(seconds, CREATE_NEW_PROCESS_GROUP, &child);
}

bool machine_is_held(const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    WINDOWS_SCOPED HANDLE file =
        CreateFileW(windows_long_path(&arena, path), GENERIC_WRITE,
                    FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING, 0, NULL);
    return file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION;
}

sb_error machine_end_dead_leases(const char *state_root, bool dry_run, lease_listener listener, void *context)
{
    OS_SCOPED os_dir state = OS_NONE;
    return os_open_root(state_root, &state) ? SB_OK : leases_sweep(state, dry_run, listener, context);
}
