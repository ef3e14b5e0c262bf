#include "launcher/run/network/linux/doors.h"

#include "common/net/endpoint.h"
#include "common/os/linux/native.h"
#include "common/os/linux/network.h"
#include "common/wire/serve.h"
#include "launcher/run/fence/linux/loopback.h"
#include "launcher/run/network/linux/clients.h"

#include <fcntl.h>
#include <netinet/in.h>

static os_handle new_socket(const run_doors *doors, int family)
{
    OS_SCOPED os_handle made = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return made != OS_NONE && (!doors->fenced || loopback_admit(made, family)) ? os_take(&made) : OS_NONE;
}

// With a port of 0, gives the one that it got. OS_NONE comes with errno.
static os_handle listen_at(const run_doors *doors, net_address address, uint16_t *port)
{
    struct sockaddr_storage place;
    socklen_t size = socket_address(address, *port, &place);
    OS_SCOPED os_handle made = new_socket(doors, place.ss_family);
    if (made == OS_NONE || bind(made, (struct sockaddr *)&place, size) < 0 ||
        !(doors->fenced ? loopback_listen(made, place.ss_family, SOMAXCONN) : listen(made, SOMAXCONN) == 0) ||
        getsockname(made, (struct sockaddr *)&place, &size) < 0)
        return OS_NONE;
    *port = ntohs(((const struct sockaddr_in *)&place)->sin_port);
    return os_take(&made);
}

// Two entries may name one address, and a system may have no IPv6.
static SB_RESULT add_port(sb_arena *arena, run_doors *doors, const char *entry, net_address address,
                          uint16_t wanted)
{
    uint16_t port = doors->fenced ? 0 : wanted;
    os_handle made = listen_at(doors, address, &port);
    if (made == OS_NONE)
        return errno == EADDRINUSE || errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL
                   ? SB_OK
                   : linux_error("listen inside at", entry);
    if (doors->fenced)
        loopback_redirect(address, wanted, port);
    SB_PUSH(arena, &doors->doors, (run_door){{.kind = DOOR_PORT, .target = entry}, made});
    return SB_OK;
}

static SB_RESULT add_ports(sb_arena *arena, run_doors *doors, sb_texts hosts)
{
    net_endpoint host;
    SB_EACH(entry, hosts) {
        if (endpoint_parse_pattern(*entry, &host) || !host.port || !endpoint_is_loopback(&host))
            continue;
        SB_TRY(
            add_port(arena, doors, *entry, host.is_address ? host.address : address_loopbacks[0], host.port));
        if (!host.is_address)
            SB_TRY(add_port(arena, doors, *entry, address_loopbacks[1], host.port));
    }
    return SB_OK;
}

sb_error doors_build(sb_arena *arena, const sb_network_plan *plan, bool fenced, run_doors *doors)
{
    *doors = (run_doors){fenced, .published = plan->published, .requests = OS_NONE};
    SB_TRY(add_ports(arena, doors, plan->rules.allowed));
    SB_TRY(add_ports(arena, doors, plan->granted));
    if (!plan->has_proxy)
        return SB_OK;
    os_handle proxy = listen_at(doors, address_loopbacks[0], &doors->proxy_port);
    LINUX_TRY(proxy, "listen inside for", "the proxy");
    SB_PUSH(arena, &doors->doors, (run_door){{.kind = DOOR_PROXY}, proxy});
    return SB_OK;
}

// Egress holds the host's port, which the run's server now has to bind itself.
static SB_RESULT share_ports(sb_arena *arena, const run_doors *doors)
{
    OS_SCOPED os_handle none = OS_NONE;
    net_publication ports;
    SB_EACH(entry, doors->published)
        if (publication_parse(*entry, &ports) && ports.inside == ports.outside)
            loopback_publish(ports.inside);
    return parcel_receive(doors->requests, arena, done_schema, &(sb_done){}, &none)
               ? SB_OK
               : error_new(SB_ROLE_DIED, "egress ended before the run started");
}

sb_error doors_open(sb_arena *arena, run_doors *doors, const char *own, sb_view_plan *plan)
{
    OS_SCOPED os_handle egress = os_inherited(STREAM_EGRESS);
    run_door last = {{.kind = DOOR_INIT, .shares_ports = doors->fenced && doors->published.count}};
    if (!plan->network.wanted)
        return SB_OK;
    SB_TRY(os_socket_pair(&doors->requests, &last.socket));
    SB_PUSH(arena, &doors->doors, last);
    fcntl(egress, F_SETFL, 0); // a Node host's streams do not block
    SB_EACH(door, doors->doors) {
        door->about.run_id = plan->run_id;
        if (!parcel_send(egress, SB_MESSAGE(&door->about), door->socket))
            return error_wrap(linux_error("reach", "egress"), SB_ISOLATION, "the run cannot get its network");
        os_close(&door->socket);
    }
    if (last.about.shares_ports)
        SB_TRY(share_ports(arena, doors));
    return plan->network.has_proxy ? clients_set_up(arena, own, doors->proxy_port, plan) : SB_OK;
}

static os_handle reach(const run_doors *doors, const sb_reach_inside *request)
{
    net_publication ports;
    bool published = false;
    SB_EACH(entry, doors->published)
        published |= publication_parse(*entry, &ports) && ports.inside == request->port;
    struct sockaddr_storage place;
    socklen_t size = socket_address(address_loopbacks[request->ipv6], (uint16_t)request->port, &place);
    if (!published || (doors->fenced && loopback_check(&place)))
        return OS_NONE;
    OS_SCOPED os_handle made = new_socket(doors, place.ss_family);
    return connect(made, (struct sockaddr *)&place, size) == 0 || errno == EINPROGRESS ? os_take(&made)
                                                                                       : OS_NONE;
}

bool doors_serve(const run_doors *doors)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_handle none = OS_NONE;
    sb_reach_inside request;
    if (!parcel_receive(doors->requests, &arena, reach_inside_schema, &request, &none))
        return false;
    OS_SCOPED os_handle made = reach(doors, &request);
    return parcel_send(doors->requests, SB_MESSAGE(&(sb_done){}), made);
}
