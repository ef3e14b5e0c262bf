#include "launcher/run/linux/bridge.h"

#include "common/os/linux/native.h"
#include "common/os/stream.h"
#include "common/os/system.h"
#include "launcher/run/bridge_environment.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { EVENTS_MAX = 64, PIECE = 256 * 1024, REQUESTS_PIECE = 16 * 1024, STREAM_BUFFER = 1 << 20 };

// What an event is about, if not a client.
static char listener_tag, from_reader_tag, to_reader_tag;

static int watch(const init_bridge *bridge, int change, os_handle handle, uint32_t events, void *about)
{
    return epoll_ctl((int)bridge->events, change, (int)handle, &(struct epoll_event){events, {.ptr = about}});
}

sb_error bridge_begin(sb_arena *arena, const sb_bridge_limits *limits, const char *clients, const char *place,
                      sb_texts *environment, init_bridge **bridge)
{
    init_bridge *self = *bridge = SB_NEW(arena, init_bridge, 1);
    self->relay.limits = *limits;
    self->due = INT64_MAX;
    self->accepting = true;
    struct sockaddr_un address = {AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", place);
    LINUX_TRY(self->events = epoll_create1(EPOLL_CLOEXEC), "watch", place);
    LINUX_TRY(self->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "create",
              place);
    LINUX_TRY(bind(self->listener, (struct sockaddr *)&address, sizeof address), "create", place);
    LINUX_TRY(setsockopt(self->listener, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)), "create", place);
    LINUX_TRY(listen(self->listener, SOMAXCONN), "listen at", place);
    LINUX_TRY(watch(self, EPOLL_CTL_ADD, self->listener, EPOLLIN, &listener_tag), "watch", place);
    for (int stream = STREAM_FROM_READER; stream <= STREAM_TO_READER; stream++)
        LINUX_TRY(fcntl(stream, F_SETFL, O_NONBLOCK), "use", "the stream of the bridge's fsreader");
    LINUX_TRY(watch(self, EPOLL_CTL_ADD, STREAM_FROM_READER, EPOLLIN, &from_reader_tag), "watch",
              "the stream of the bridge's fsreader");
    fcntl(STREAM_FROM_READER, F_SETPIPE_SZ, STREAM_BUFFER); // only for speed
    *environment = bridge_environment(arena, *environment, clients, BRIDGE_ADDRESS, ':');
    return SB_OK;
}

static void name_process(pid_t pid, char *name, size_t size)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/comm", pid);
    OS_SCOPED os_file file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = file == OS_NONE ? 0 : read(file, name, size);
    name[got > 0 ? got - 1 : 0] = 0; // it ends in a newline
}

static bool admit(init_bridge *bridge)
{
    OS_SCOPED os_handle connection = accept4(bridge->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection == OS_NONE) {
        // Out of descriptors, the listener would stay readable. The next client to leave frees one.
        bridge->accepting = errno != EMFILE || !bridge->relay.client_count;
        if (!bridge->accepting)
            watch(bridge, EPOLL_CTL_MOD, bridge->listener, 0, &listener_tag);
        return false;
    }
    setsockopt(connection, SOL_SOCKET, SO_SNDBUF, &(int){STREAM_BUFFER}, sizeof(int));
    bridge_client *client = bridge_relay_join(&bridge->relay, 0, "");
    if (!client)
        return true;
    client->handle = os_take(&connection);
    client->interest = EPOLLIN;
    client->dismissed = watch(bridge, EPOLL_CTL_ADD, client->handle, EPOLLIN, client) < 0;
    return true;
}

static void remove_client(init_bridge *bridge, bridge_client *client)
{
    watch(bridge, EPOLL_CTL_DEL, client->handle, 0, NULL);
    os_close(&client->handle);
    bridge_relay_leave(&bridge->relay, client);
    if (!bridge->accepting)
        bridge->accepting = watch(bridge, EPOLL_CTL_MOD, bridge->listener, EPOLLIN, &listener_tag) == 0;
}

// The sender is not always the process that connected: a child may have inherited the connection.
static ssize_t receive(bridge_client *client, void *into, size_t size)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))]; // no room for descriptors
    struct msghdr message = {.msg_iov = &(struct iovec){into, size},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t got = recvmsg(client->handle, &message, 0);
    const struct cmsghdr *header = got > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    struct ucred sender = {(pid_t)client->pid};
    if (header && header->cmsg_type == SCM_CREDENTIALS)
        memcpy(&sender, CMSG_DATA(header), sizeof sender);
    if ((uint64_t)sender.pid != client->pid)
        name_process(sender.pid, client->process, sizeof client->process);
    client->pid = (uint64_t)sender.pid;
    return got;
}

// One that has hung up is heard to its end, which the size of its socket's buffer bounds.
static void hear_client(init_bridge *bridge, bridge_client *client, bool hung_up)
{
    uint8_t piece[REQUESTS_PIECE];
    ssize_t got;
    do {
        got = receive(client, piece, sizeof piece);
        if (got > 0)
            bridge_relay_hear_client(client, (sb_bytes){piece, (size_t)got});
    } while (hung_up && got > 0);
    if (hung_up || got == 0 || (got < 0 && errno != EAGAIN))
        remove_client(bridge, client);
}

static void hear_reader(init_bridge *bridge)
{
    static uint8_t piece[PIECE];
    ssize_t got = read(STREAM_FROM_READER, piece, sizeof piece);
    if (got >= 0 || errno != EAGAIN)
        bridge_relay_hear_reader(&bridge->relay, (sb_bytes){piece, got > 0 ? (size_t)got : 0});
}

// What a peer that has gone would have got is dropped. Its own stream tells of its end.
static bool write_out(os_handle stream, bridge_outbox *outbox)
{
    sb_bytes unsent = outbox_unsent(outbox);
    if (!unsent.size)
        return false;
    ssize_t sent = write(stream, unsent.data, unsent.size);
    outbox_advance(outbox, sent >= 0 ? (size_t)sent : errno == EAGAIN ? 0 : unsent.size);
    return !outbox_unsent(outbox).size;
}

static void exchange(init_bridge *bridge)
{
    bridge_relay *relay = &bridge->relay;
    // An outbox that has emptied may let more requests go, and those may be answered at once.
    for (bool emptied = true; emptied;) {
        bridge->due = bridge_relay_advance(relay, os_elapsed());
        write_out(STREAM_TO_READER, &relay->to_reader);
        emptied = false;
        for (size_t i = relay->client_count; i--;) {
            bridge_client *client = relay->clients[i];
            emptied |= client->dismissed || write_out(client->handle, &client->outbox);
            if (client->dismissed)
                remove_client(bridge, client);
        }
    }
    for (size_t i = 0; i < relay->client_count; i++) {
        bridge_client *client = relay->clients[i];
        uint32_t interest = (bridge_relay_listens(relay, client) ? EPOLLIN : 0) |
                            (outbox_unsent(&client->outbox).size ? EPOLLOUT : 0);
        if (interest != client->interest)
            watch(bridge, EPOLL_CTL_MOD, client->handle, client->interest = interest, client);
    }
    bool awaits = outbox_unsent(&relay->to_reader).size;
    if (awaits != bridge->awaits_reader)
        watch(bridge, awaits ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, STREAM_TO_READER, EPOLLOUT, &to_reader_tag);
    bridge->awaits_reader = awaits;
}

static void take_events(init_bridge *bridge, int timeout_ms)
{
    struct epoll_event events[EVENTS_MAX];
    int count = epoll_wait((int)bridge->events, events, EVENTS_MAX, timeout_ms);
    for (const struct epoll_event *event = events; event < events + SB_MAX(count, 0); event++) {
        void *about = event->data.ptr;
        if (about == &listener_tag)
            admit(bridge);
        else if (about == &from_reader_tag)
            hear_reader(bridge);
        else if (about != &to_reader_tag && event->events & ~(uint32_t)EPOLLOUT)
            hear_client(bridge, about, event->events & (EPOLLHUP | EPOLLERR));
    }
    exchange(bridge);
}

sb_denial bridge_serve(init_bridge *bridge)
{
    take_events(bridge, 0);
    return bridge->relay.verdict;
}

sb_denial bridge_end(init_bridge *bridge)
{
    bridge_relay *relay = &bridge->relay;
    do
        while (relay->client_count)
            hear_client(bridge, relay->clients[0], true);
    while (admit(bridge));
    bridge_relay_finish(relay);
    exchange(bridge);
    int64_t deadline = os_elapsed() + (int64_t)relay->limits.reply_timeout_ms * SB_MILLISECOND;
    for (int64_t left; !relay->finished && !relay->verdict.code && (left = deadline - os_elapsed()) > 0;)
        take_events(bridge, (int)(left / SB_MILLISECOND));
    return relay->verdict;
}
