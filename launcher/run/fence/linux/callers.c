#include "common/base/text.h"
#include "common/os/linux/native.h"
#include "common/paths/path.h"
#include "launcher/run/fence/linux/broker.h"
#include "launcher/run/linux/notices.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>

bool caller_read(const broker_call *call, uint64_t address, void *into, size_t size)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
    struct iovec local = {into, size}, remote = {(void *)address, size};
    return !size || process_vm_readv((pid_t)call->notice.pid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

int caller_read_path(const broker_call *call, uint64_t address, char path[PATH_MAX])
{
    return notices_read_path((pid_t)call->notice.pid, address, path) ? 0 : -errno;
}

static const char *link_to(const broker_call *call, int descriptor, char link[64])
{
    (void)snprintf(link, 64, descriptor == AT_FDCWD ? "/proc/%u/cwd" : "/proc/%u/fd/%d", call->notice.pid,
                   descriptor);
    return link;
}

static bool read_name(const char *link, char name[PATH_MAX])
{
    ssize_t size = readlink(link, name, PATH_MAX - 1);
    name[SB_MAX(size, 0)] = 0;
    return size > 0;
}

bool caller_name_of(const broker_call *call, int descriptor, char name[PATH_MAX])
{
    return read_name(link_to(call, descriptor, (char[64]){0}), name);
}

// The C library changes a file that it holds by such a name, which would here be one of init's descriptors.
static const char *after_descriptor(const char *path, int *base)
{
    static const char *const prefixes[] = {"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/"};
    for (size_t i = 0; i < SB_COUNT(prefixes); i++) {
        char *rest;
        if (!text_starts_with(path, prefixes[i]))
            continue;
        *base = (int)strtol(path + strlen(prefixes[i]), &rest, 10);
        return rest + strspn(rest, "/");
    }
    return path;
}

int caller_find(const broker_call *call, int base, const char *path, bool follow)
{
    path = after_descriptor(path, &base);
    OS_SCOPED os_handle start = OS_NONE;
    if (*path != '/' && (start = open(link_to(call, base, (char[64]){0}), O_PATH | O_CLOEXEC)) == OS_NONE)
        return errno == ENOENT ? -EBADF : -errno;
    if (!*path)
        return (int)os_take(&start);
    struct open_how how = {.flags = O_PATH | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW),
                           .resolve = RESOLVE_NO_MAGICLINKS};
    long found = syscall(SYS_openat2, (int)start, path, &how, sizeof how);
    return found < 0 ? -errno : (int)found;
}

const char *caller_path_to(os_handle place, char path[32])
{
    (void)snprintf(path, 32, "/proc/self/fd/%d", (int)place);
    return path;
}

// Landlock lets nothing be linked or moved into those directories from outside, nor out of them.
bool caller_owns(const broker_call *call, os_handle place)
{
    char name[PATH_MAX];
    if (!read_name(caller_path_to(place, (char[32]){0}), name))
        return false;
    const char *inside = path_below(call->own, name);
    if (inside)
        return *inside && !text_starts_with(inside, PATH_RESERVED_PREFIX);
    return text_starts_with(name, "pipe:") || text_starts_with(name, "socket:") ||
           text_starts_with(name, "/memfd:");
}
