#include "maintain/machine.h"

#include "common/os/linux/native.h"
#include "common/os/process.h"
#include "maintain/linux/egress_step.h"
#include "maintain/probe.h"
#include "maintain/steps.h"

#include <netinet/in.h>
#include <sys/socket.h>

enum { QUEUE = 4 };

const probe_action machine_probes[] = {{0}};
const test_step machine_steps[] = {
    {"egress", 3, step_egress, "only what the policy lists can be reached"},
    {0},
};

const char *machine_isolation_caveat(void)
{
    return NULL;
}

const char *machine_temporary_directory(void)
{
    const char *named = os_variable("TMPDIR");
    return named && *named == '/' ? named : "/tmp";
}

static struct sockaddr_in loopback(unsigned port)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
}

static SB_RESULT open_socket(os_handle *handle)
{
    return linux_opened(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket", handle);
}

sb_error machine_listen(os_handle *listener, unsigned *port)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    SB_TRY(open_socket(listener));
    LINUX_TRY(bind(*listener, (struct sockaddr *)&address, size), "listen on", "loopback");
    LINUX_TRY(listen(*listener, QUEUE), "listen on", "loopback");
    LINUX_TRY(getsockname(*listener, (struct sockaddr *)&address, &size), "listen on", "loopback");
    *port = ntohs(address.sin_port);
    return SB_OK;
}

sb_error machine_connect(unsigned port)
{
    struct sockaddr_in address = loopback(port);
    OS_SCOPED os_handle stream = OS_NONE;
    SB_TRY(open_socket(&stream));
    LINUX_TRY(connect(stream, (struct sockaddr *)&address, sizeof address), "connect to", "loopback");
    return SB_OK;
}

static SB_RESULT open_held(const char *path, os_file *file)
{
    os_status status;
    return os_open_file(OS_NONE, path, file, &status);
}

bool machine_is_held(const char *path)
{
    OS_SCOPED os_file file = OS_NONE;
    return !open_held(path, &file) && os_is_locked(file);
}

// Afterwards only the descendant has the lock.
sb_error machine_leave_process(const char *path, unsigned seconds)
{
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(open_held(path, &file));
    SB_TRY(os_lock(file, false));
    pid_t child = fork();
    LINUX_TRY(child, "start", "a process");
    if (child > 0)
        return SB_OK;
    setsid();
    sleep(seconds);
    _exit(0);
}

// A run's namespaces die with its launcher, and the next launcher removes its cgroup.
sb_error machine_end_dead_leases(const char *state_root, bool dry_run,
                                 sb_error (*listener)(void *context, const char *run_id), void *context)
{
    (void)state_root, (void)dry_run, (void)listener, (void)context;
    return SB_OK;
}
