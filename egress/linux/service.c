#include "egress/service.h"

#include "common/base/text.h"
#include "common/os/linux/native.h"
#include "common/os/linux/network.h"
#include "egress/linux/proxy.h"
#include "egress/linux/resolver.h"

#include <poll.h>
#include <sys/resource.h>

enum { HOST, LAUNCHER, FIRST_LISTENER, OUT_OF_HANDLES_MS = 20 };

typedef struct {
    unsigned via;
    net_endpoint target;
    bool same_port; // it is published under its own number
} door;

static sb_arena lasting;
static SB_LIST(struct pollfd) watched;
static SB_LIST(door) doors; // one for each of those

static void watch(os_handle handle, door about)
{
    SB_PUSH(&lasting, &watched, (struct pollfd){(int)handle, POLLIN});
    SB_PUSH(&lasting, &doors, about);
}

sb_error service_prepare(void)
{
    struct rlimit handles;
    if (getrlimit(RLIMIT_NOFILE, &handles) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){handles.rlim_max, handles.rlim_max});
    return resolver_prepare();
}

static SB_RESULT publish_at(net_address address, net_publication ports)
{
    struct sockaddr_storage place;
    socklen_t size = socket_address(address, ports.outside, &place);
    OS_SCOPED os_handle made = socket(place.ss_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (made != OS_NONE && setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(made, (struct sockaddr *)&place, size) == 0 && listen(made, SOMAXCONN) == 0) {
        watch(os_take(&made),
              (door){VIA_PUBLISHED, {"localhost", .port = ports.inside}, ports.inside == ports.outside});
        return SB_OK;
    }
    if (!address_is_ipv4(address) && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL))
        return SB_OK;
    sb_error error = linux_error("publish at", endpoint_text(&lasting, "localhost", ports.outside));
    error->code = error->native == EADDRINUSE ? SB_BUSY : error->code;
    return error_remedy(error, "Publish it on another port of the host, as in %u:%u.",
                        ports.outside % 10000 + 20000, ports.inside);
}

sb_error service_open(const sb_call *call)
{
    const sb_open_network *order = call->request;
    net_publication ports;
    SB_TRY(gate_open(call->peer, order));
    watch(call->peer->input, (door){0});
    watch(os_inherited(STREAM_LAUNCHER), (door){0});
    for (size_t i = 0; i < order->plan.published.count; i++) {
        const char *entry = order->plan.published.items[i];
        if (!publication_parse(entry, &ports) ||
            texts_include((sb_texts){order->plan.published.items, i}, entry))
            continue;
        SB_TRY(publish_at(address_loopbacks[0], ports));
        SB_TRY(publish_at(address_loopbacks[1], ports));
    }
    return SB_OK;
}

static void forget(size_t index)
{
    close(watched.items[index].fd);
    watched.items[index].fd = -1;
}

// The run's server binds the host's port itself.
static void give_way(os_handle init)
{
    for (size_t i = FIRST_LISTENER; i < doors.count; i++)
        if (doors.items[i].same_port)
            forget(i);
    parcel_send(init, SB_MESSAGE(&(sb_done){}), OS_NONE);
}

// A launcher that repeats keeps its stream, where a run that failed may have left its doors.
static void hear_launcher(void)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_handle enclosed = OS_NONE;
    sb_network_door given;
    door about = {VIA_HTTP};
    if (!parcel_receive(os_inherited(STREAM_LAUNCHER), &arena, network_door_schema, &given, &enclosed)) {
        forget(LAUNCHER);
    } else if (!text_equal(given.run_id, gate()->order.run.run_id)) {
        return;
    } else if (given.kind == DOOR_INIT) {
        if (given.shares_ports)
            give_way(enclosed);
        dial_set_init(os_take(&enclosed));
        forget(LAUNCHER);
    } else if (given.kind == DOOR_PROXY || !endpoint_parse(bytes_of(given.target), &about.target)) {
        about.via = given.kind == DOOR_PROXY ? VIA_HTTP : VIA_PORT;
        watch(os_take(&enclosed), about);
    }
}

static bool admit(size_t index)
{
    const door *about = &doors.items[index];
    os_handle client = accept4(watched.items[index].fd, NULL, NULL, 0);
    if (client != OS_NONE)
        links_accept(client, about->via, &about->target,
                     about->via == VIA_HTTP ? proxy_converse : proxy_forward);
    else if (errno == EMFILE || errno == ENFILE)
        poll(NULL, 0, OUT_OF_HANDLES_MS); // the listener stays readable
    return client != OS_NONE;
}

static SB_RESULT obey(sb_channel *host, bool *closing)
{
    SB_SCOPED_ARENA arena = {0};
    sb_message message;
    SB_TRY(channel_receive(host, &arena,
                           SB_ALLOWED(network_answer_schema, network_rules_schema, close_network_schema),
                           &message));
    *closing = message.schema == close_network_schema();
    if (message.schema == network_answer_schema())
        gate_answer(message.body);
    if (message.schema != network_rules_schema())
        return SB_OK;
    SB_TRY(gate_revise(message.body));
    links_review();
    return gate_tell_host(SB_MESSAGE(&(sb_network_revised){}));
}

// The host is heard last, so that a connection which the command made as it ended is still served.
static SB_RESULT serve_doors(sb_channel *host)
{
    for (bool closing = false; !closing;) {
        LINUX_TRY(TEMP_FAILURE_RETRY(poll(watched.items, watched.count, channel_has_unread(host) ? 0 : -1)),
                  "wait for", "a connection");
        if (watched.items[LAUNCHER].revents) {
            hear_launcher();
            continue;
        }
        for (size_t i = FIRST_LISTENER; i < watched.count; i++)
            if (watched.items[i].revents)
                admit(i);
        if (watched.items[HOST].revents || channel_has_unread(host))
            SB_TRY(obey(host, &closing));
    }
    return SB_OK;
}

sb_error service_watch(const sb_call *call)
{
    if (!watched.count)
        return error_new(SB_USAGE, "no network is open");
    sb_error error = serve_doors(call->peer);
    for (size_t i = FIRST_LISTENER; i < watched.count; i++) {
        while (!error && doors.items[i].via != VIA_PUBLISHED && admit(i)) {
        }
        forget(i);
    }
    watched.count = 0;
    links_end();
    return error ? error : gate_report();
}
