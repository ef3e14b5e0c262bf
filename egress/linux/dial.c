#include "egress/linux/dial.h"

#include "common/os/linux/network.h"
#include "egress/linux/pump.h"
#include "egress/linux/resolver.h"
#include "egress/linux/turns.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <http_parser.h>
#include <poll.h>
#include <string.h>

enum { PROXY_REPLY_MAX = 16 * 1024 };
#define NEXT_ADDRESS_AFTER (250 * SB_MILLISECOND)
// Behind a proxy there is often no name server at all.
#define PATIENCE_BEHIND_PROXY SB_SECOND

static pthread_mutex_t init_lock = PTHREAD_MUTEX_INITIALIZER;
static os_handle init = OS_NONE;

static void spell(net_address address, dialled *result)
{
    bool four = address_is_ipv4(address);
    result->address = address;
    inet_ntop(four ? AF_INET : AF_INET6, address.bytes + (four ? ADDRESS_IPV4_AT : 0), result->address_text,
              sizeof result->address_text);
}

// These give a socket that is connecting, or OS_NONE with errno.
typedef os_handle (*connector)(net_address address, uint16_t port);

static os_handle connect_outside(net_address address, uint16_t port)
{
    struct sockaddr_storage place;
    socklen_t size = socket_address(address, port, &place);
    OS_SCOPED os_handle made = socket(place.ss_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (made == OS_NONE || (connect(made, (struct sockaddr *)&place, size) < 0 && errno != EINPROGRESS))
        return OS_NONE;
    return os_take(&made);
}

static os_handle connect_inside(net_address address, uint16_t port)
{
    SB_SCOPED_ARENA arena = {0};
    os_handle made = OS_NONE;
    HOLDING(&init_lock);
    if (parcel_send(init, SB_MESSAGE(&(sb_reach_inside){port, !address_is_ipv4(address)}), OS_NONE))
        parcel_receive(init, &arena, done_schema, &(sb_done){}, &made);
    errno = ECONNREFUSED;
    return made;
}

// Takes the first that has connected, and closes those that have failed.
static bool collect(struct pollfd *tries, size_t count, const address_list *addresses, int *failure,
                    dialled *result)
{
    for (size_t i = 0; i < count; i++) {
        if (!tries[i].revents)
            continue;
        OS_SCOPED os_handle done = tries[i].fd;
        tries[i].fd = -1;
        if (getsockopt(done, SOL_SOCKET, SO_ERROR, failure, &(socklen_t){sizeof *failure}) < 0 || *failure)
            continue;
        fcntl(done, F_SETFL, 0);
        result->socket = os_take(&done);
        spell(addresses->items[i], result);
        return true;
    }
    return false;
}

// An address that is slow to answer does not hold up the next. Returns why none connected, or NULL.
static const char *race(connector start, const address_list *addresses, uint16_t port, os_handle client,
                        dialled *result)
{
    struct pollfd watched[RESOLVED_MAX + 1] = {{(int)client}}, *tries = watched + 1;
    int64_t deadline = os_elapsed() + gate()->timeout;
    size_t count = 0;
    int failure = ETIMEDOUT;
    for (bool open = true;
         (open || count < addresses->count) && !watched[0].revents && os_elapsed() < deadline;) {
        if (count < addresses->count) {
            tries[count] = (struct pollfd){(int)start(addresses->items[count], port), POLLOUT};
            failure = tries[count].fd < 0 && !count ? errno : failure;
            count++;
        }
        bool has_more = count < addresses->count;
        int64_t until =
            has_more ? os_elapsed() + (tries[count - 1].fd < 0 ? 0 : NEXT_ADDRESS_AFTER) : deadline;
        open = false;
        for (size_t i = 0; i < count; i++)
            open |= tries[i].fd >= 0;
        if (open && poll(watched, count + 1, milliseconds_until(until)) > 0 &&
            collect(tries, count, addresses, &failure, result))
            break;
    }
    for (size_t i = 0; i < count; i++)
        if (tries[i].fd >= 0)
            close(tries[i].fd);
    return result->socket == OS_NONE ? strerrordesc_np(failure) : NULL;
}

static int note_head(http_parser *parser)
{
    http_parser_pause(parser, 1);
    return 0;
}

// Takes no byte beyond the reply's head: those are the server's. Returns its status, or 0.
static unsigned hear_proxy(os_handle proxy, os_handle client)
{
    char bytes[PROXY_REPLY_MAX];
    struct pollfd watched[] = {{(int)client}, {(int)proxy, POLLIN}};
    int64_t deadline = os_elapsed() + gate()->timeout;
    http_parser parser;
    http_parser_init(&parser, HTTP_RESPONSE);
    while (!parser.http_errno && poll(watched, 2, milliseconds_until(deadline)) > 0 && !watched[0].revents) {
        ssize_t got = recv(proxy, bytes, sizeof bytes, MSG_PEEK);
        if (got <= 0)
            break;
        size_t used = http_parser_execute(&parser, &(http_parser_settings){.on_headers_complete = note_head},
                                          bytes, (size_t)got);
        recv(proxy, bytes, SB_MIN(used + 1, (size_t)got), 0); // a pause comes before the last line feed
    }
    return parser.http_errno == HPE_PAUSED ? parser.status_code : 0;
}

static refusal dial_proxy(sb_arena *arena, const chain_proxy *proxy, const net_endpoint *target, bool tunnel,
                          os_handle client, dialled *result)
{
    address_list addresses;
    const char *failure =
        proxy->flaw ? proxy->flaw : resolver_find(&proxy->endpoint, gate()->timeout, &addresses);
    failure = failure ? failure : race(connect_outside, &addresses, proxy->endpoint.port, client, result);
    if (failure)
        return refusal_of_proxy(arena, proxy->variable, failure);
    result->proxy = tunnel ? NULL : proxy;
    if (!tunnel)
        return (refusal){0};
    const char *host = endpoint_text(arena, target->name, target->port);
    const char *request =
        arena_format(arena, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", host, host, proxy->lines);
    unsigned status =
        pump_send(result->socket, bytes_of(request), NULL) ? hear_proxy(result->socket, client) : 0;
    if (status / 100 == 2)
        return (refusal){0};
    os_close(&result->socket);
    return refusal_of_proxy(arena, proxy->variable,
                            status ? arena_format(arena, "it answered %u for %s", status, host)
                                   : "it gave no answer");
}

// Leaves those that may be used, and gives the verdict on the first that may not.
static host_verdict sift(address_list *addresses, uint16_t port, dialled *result)
{
    host_verdict worst = HOST_ALLOWED;
    size_t kept = 0;
    for (size_t i = 0; i < addresses->count; i++) {
        host_verdict verdict = gate_judge_address(addresses->items[i], port);
        if (verdict == HOST_ALLOWED)
            addresses->items[kept++] = addresses->items[i];
        else if (worst == HOST_ALLOWED)
            spell(addresses->items[i], result), worst = verdict;
    }
    addresses->count = kept;
    return worst;
}

refusal dial_host(sb_arena *arena, const net_endpoint *target, bool tunnel, os_handle client, dialled *result)
{
    *result = (dialled){OS_NONE};
    host_verdict verdict = gate_judge(target, true);
    if (verdict != HOST_ALLOWED)
        return refusal_of_host(arena, verdict, target, NULL);
    const chain_proxy *proxy = chain_choose(&gate()->chain, target, tunnel);
    address_list addresses;
    const char *failure = resolver_find(target, proxy ? PATIENCE_BEHIND_PROXY : gate()->timeout, &addresses);
    proxy = addresses.count && address_is_loopback(addresses.items[0]) ? NULL : proxy;
    verdict = sift(&addresses, target->port, result);
    // Which address another proxy will take is not ours to choose, so then all have to pass.
    if (verdict != HOST_ALLOWED && (proxy || !addresses.count))
        return refusal_of_host(arena, verdict, target, result->address_text);
    *result = (dialled){OS_NONE, .judged = !proxy};
    if (proxy)
        return dial_proxy(arena, proxy, target, tunnel, client, result);
    failure = failure ? failure : race(connect_outside, &addresses, target->port, client, result);
    return failure ? refusal_unreachable(arena, target, failure) : (refusal){0};
}

refusal dial_inside(sb_arena *arena, const net_endpoint *target, os_handle client, dialled *result)
{
    address_list both = {{address_loopbacks[0], address_loopbacks[1]}, SB_COUNT(address_loopbacks)};
    *result = (dialled){OS_NONE};
    const char *failure = race(connect_inside, &both, target->port, client, result);
    return failure ? refusal_unreachable(arena, target, failure) : (refusal){0};
}

void dial_set_init(os_handle stream)
{
    HOLDING(&init_lock);
    init = stream;
}
