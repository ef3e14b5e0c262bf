// Init makes the run's sockets, and keeps a handle to each until it listens or is connected. Both are done
// through that handle: containers refuse the call that would take one from the command.
#include "common/base/text.h"
#include "common/os/dir.h"
#include "common/os/linux/native.h"
#include "common/paths/path.h"
#include "launcher/run/fence/linux/broker.h"
#include "launcher/run/fence/linux/family.h"
#include "launcher/run/fence/linux/loopback.h"
#include "launcher/run/linux/bridge.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>

enum { TYPE_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC, FEW = 64 };

typedef struct {
    uint64_t inode;
    os_handle handle;
    int family;
    bool in_use;
} fresh_socket;

// A connect may have to wait, and so has a thread of its own.
typedef struct {
    broker_call call;
    fresh_socket socket;
    os_handle place;
    struct sockaddr_storage address;
    socklen_t size;
} connection;

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static sb_arena lasting;
static SB_LIST(fresh_socket) fresh;
static size_t crowded = FEW;

static uint64_t inode_in(const char *name)
{
    return text_starts_with(name, "socket:[") ? strtoull(name + strlen("socket:["), NULL, 10) : 0;
}

static fresh_socket *find(uint64_t inode)
{
    SB_EACH(each, fresh)
        if (each->inode == inode)
            return each;
    return NULL;
}

static void let_go(fresh_socket *socket)
{
    os_close(&socket->handle);
    *socket = fresh.items[--fresh.count];
}

static void find_those_of(pid_t process)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir descriptors = OS_NONE;
    os_entries entries = {0};
    if (os_open_root(arena_format(&arena, "/proc/%d/fd", process), &descriptors) ||
        os_list(&arena, descriptors, &entries))
        return;
    SB_EACH(entry, entries) {
        const char *name;
        fresh_socket *socket =
            os_read_link(&arena, descriptors, entry->name, &name) ? NULL : find(inode_in(name));
        if (socket)
            socket->in_use = true;
    }
}

static bool holds_port(const fresh_socket *socket)
{
    struct sockaddr_in6 address = {0};
    return socket->family != AF_UNIX &&
           getsockname(socket->handle, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0 &&
           address.sin6_port;
}

// Nothing tells us when the command closes one. Programs find a free port by binding and closing a socket.
static void drop_closed(void)
{
    SB_SCOPED_ARENA arena = {0};
    bool due = fresh.count >= crowded;
    SB_EACH(each, fresh) {
        due = due || holds_port(each);
        each->in_use = false;
    }
    if (!due)
        return;
    family_members members = family_list(&arena);
    SB_EACH(member, members)
        find_those_of(member->id);
    for (size_t i = fresh.count; i-- > 0;)
        if (!fresh.items[i].in_use)
            let_go(&fresh.items[i]);
    crowded = 2 * fresh.count + FEW;
}

// A datagram names its own destination, where no filter can see it.
long sockets_create(const broker_call *call)
{
    const __u64 *argument = call->notice.data.args;
    int family = (int)argument[0], type = (int)argument[1], protocol = (int)argument[2],
        kind = type & ~TYPE_FLAGS;
    if (family == AF_NETLINK)
        return protocol == 0 ? CALL_GOES_ON : -EPROTONOSUPPORT; // the list of interfaces
    if (family == AF_UNIX ? kind != SOCK_STREAM && kind != SOCK_SEQPACKET
                          : kind != SOCK_STREAM || (protocol && protocol != IPPROTO_TCP))
        return -EACCES;
    OS_SCOPED os_handle made = socket(family, type | SOCK_CLOEXEC, protocol);
    struct stat status;
    if (made == OS_NONE || fstat(made, &status) < 0 || (family != AF_UNIX && !loopback_admit(made, family)))
        return -errno;
    pthread_mutex_lock(&turn);
    drop_closed();
    long result = broker_give(call, made, type & SOCK_CLOEXEC);
    if (result == CALL_IS_ANSWERED)
        SB_PUSH(&lasting, &fresh, (fresh_socket){status.st_ino, os_take(&made), family});
    pthread_mutex_unlock(&turn);
    return result;
}

// Gives a handle of the caller's own to the call's socket. Zero, or a negative error number: `used` if the
// socket is no longer fresh.
static int borrow(const broker_call *call, int used, fresh_socket *borrowed)
{
    char name[PATH_MAX];
    if (!caller_name_of(call, (int)call->notice.data.args[0], name))
        return errno == ENOENT ? -EBADF : -errno;
    pthread_mutex_lock(&turn);
    const fresh_socket *socket = find(inode_in(name));
    if (socket)
        *borrowed = (fresh_socket){socket->inode, fcntl(socket->handle, F_DUPFD_CLOEXEC, 0), socket->family};
    pthread_mutex_unlock(&turn);
    return socket ? borrowed->handle == OS_NONE ? -EMFILE : 0 : inode_in(name) ? used : -ENOTSOCK;
}

static void give_back(fresh_socket *borrowed, bool used)
{
    pthread_mutex_lock(&turn);
    fresh_socket *socket = used ? find(borrowed->inode) : NULL;
    if (socket)
        let_go(socket);
    pthread_mutex_unlock(&turn);
    os_close(&borrowed->handle);
}

// The host's programs could connect to an abstract name. A name, once bound, cannot change.
static bool has_path(os_handle socket)
{
    struct sockaddr_un address = {0};
    return getsockname(socket, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0 &&
           *address.sun_path;
}

long sockets_listen(const broker_call *call)
{
    fresh_socket socket = {.handle = OS_NONE};
    int backlog = (int)call->notice.data.args[1];
    int result = borrow(call, 0, &socket); // listening again would only change the backlog
    if (socket.handle == OS_NONE)
        return result;
    if (socket.family == AF_UNIX && !has_path(socket.handle))
        result = -EACCES;
    else if (socket.family == AF_UNIX ? listen(socket.handle, backlog) < 0
                                      : !loopback_listen(socket.handle, socket.family, backlog))
        result = -errno;
    give_back(&socket, !result);
    return result;
}

// Puts a name for the very socket that was checked in place of the path.
static int check_path(connection *self)
{
    struct sockaddr_un *address = (struct sockaddr_un *)&self->address;
    if (address->sun_family != AF_UNIX || self->size > sizeof *address)
        return -EINVAL;
    if (!*address->sun_path)
        return -ECONNREFUSED;
    SB_SCOPED_ARENA arena = {0};
    const char *path = arena_copy(&arena, address->sun_path, sizeof address->sun_path);
    if (text_equal(path, BRIDGE_ADDRESS))
        path = path_join(&arena, self->call.own, BROKER_BRIDGE);
    int found = caller_find(&self->call, AT_FDCWD, path, true);
    if (found < 0)
        return found;
    self->place = found;
    self->size = sizeof *address;
    caller_path_to(self->place, address->sun_path);
    return caller_owns(&self->call, self->place) ? 0 : -ECONNREFUSED;
}

static void conclude(connection *self, long result)
{
    give_back(&self->socket, !result || result == -EINPROGRESS);
    broker_answer(&self->call, result);
    os_close(&self->place);
    free(self);
}

static void *make_connection(void *argument)
{
    connection *self = argument;
    conclude(self,
             connect(self->socket.handle, (struct sockaddr *)&self->address, self->size) < 0 ? -errno : 0);
    return NULL;
}

long sockets_connect(const broker_call *call)
{
    connection *self = malloc(sizeof *self);
    if (!self)
        return -ENOMEM;
    *self = (connection){*call, {.handle = OS_NONE}, OS_NONE, .size = (socklen_t)call->notice.data.args[2]};
    int refusal = borrow(call, -EISCONN, &self->socket);
    if (!refusal && self->size > sizeof self->address)
        refusal = -EINVAL;
    if (!refusal && !caller_read(call, call->notice.data.args[1], &self->address, self->size))
        refusal = -EFAULT;
    if (!refusal)
        refusal = self->socket.family == AF_UNIX ? check_path(self) : -loopback_check(&self->address);
    if (refusal || os_start_thread(make_connection, self))
        conclude(self, refusal ? refusal : -EAGAIN);
    return CALL_IS_ANSWERED;
}
