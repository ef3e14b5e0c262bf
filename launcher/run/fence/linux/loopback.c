#include "launcher/run/fence/linux/loopback.h"

#include "common/os/linux/native.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>

enum { GREATEST_TTL = 255, LOOPBACK_INTERFACE = 1, REPLY_MAX = 1024 };

static sb_arena lasting;
static SB_LIST(uint64_t) listeners; // their cookies, which the kernel never uses again
static SB_LIST(uint16_t) published;

typedef struct {
    net_address address;
    uint16_t from, to;
} redirection;
static SB_LIST(redirection) redirections;

void loopback_redirect(net_address address, uint16_t from, uint16_t to)
{
    SB_PUSH(&lasting, &redirections, (redirection){address, from, to});
}

void loopback_publish(uint16_t port)
{
    SB_PUSH(&lasting, &published, port);
}

static bool is_published(os_handle socket)
{
    struct sockaddr_in6 place = {0};
    SB_EACH(port, published)
        if (getsockname(socket, (struct sockaddr *)&place, &(socklen_t){sizeof place}) == 0 &&
            ntohs(place.sin6_port) == *port)
            return true;
    return false;
}

static bool set(os_handle socket, int level, int name)
{
    return setsockopt(socket, level, name, &(int){GREATEST_TTL}, sizeof(int)) == 0;
}

bool loopback_admit(os_handle socket, int family)
{
    return setsockopt(socket, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo") == 0 &&
           set(socket, IPPROTO_IP, IP_TTL) &&
           (family == AF_INET || set(socket, IPPROTO_IPV6, IPV6_UNICAST_HOPS));
}

bool loopback_listen(os_handle socket, int family, int backlog)
{
    uint64_t cookie;
    bool guarded =
        is_published(socket) || (set(socket, IPPROTO_IP, IP_MINTTL) &&
                                 (family == AF_INET || set(socket, IPPROTO_IPV6, IPV6_MINHOPCOUNT)));
    if (!guarded || getsockopt(socket, SOL_SOCKET, SO_COOKIE, &cookie, &(socklen_t){sizeof cookie}) < 0 ||
        listen(socket, backlog) < 0)
        return false;
    SB_PUSH(&lasting, &listeners, cookie);
    return true;
}

// The kernel looks it up as it would for a connection. Zero if there is none.
static uint64_t listener_at(int family, const void *host, in_port_t port)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 about;
    } question = {{sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
                  {(uint8_t)family, IPPROTO_TCP, .idiag_states = 1 << TCP_LISTEN,
                   .id = {port, .idiag_if = LOOPBACK_INTERFACE,
                          .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg found;
        char attributes[REPLY_MAX];
    } reply;
    memcpy(question.about.id.idiag_src, host,
           family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr));
    OS_SCOPED os_handle kernel =
        socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (write(kernel, &question, sizeof question) < 0 ||
        read(kernel, &reply, sizeof reply) < (ssize_t)NLMSG_LENGTH(sizeof reply.found) ||
        reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
        return 0;
    return (uint64_t)reply.found.id.idiag_cookie[1] << 32 | reply.found.id.idiag_cookie[0];
}

static int check_listener(int family, const void *host, in_port_t *port)
{
    net_address address = family == AF_INET ? address_of_ipv4(host) : address_loopbacks[1];
    SB_EACH(each, redirections)
        if (address_equal(each->address, address) && htons(each->from) == *port) {
            *port = htons(each->to);
            break;
        }
    uint64_t found = listener_at(family, host, *port);
    for (size_t i = listeners.count; i-- > 0;)
        if (listeners.items[i] == found)
            return 0;
    return ECONNREFUSED;
}

static int check_four(in_addr_t *host, in_port_t *port)
{
    *host = *host ? *host : htonl(INADDR_LOOPBACK);
    return ntohl(*host) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ? check_listener(AF_INET, host, port)
                                                              : ENETUNREACH;
}

// Where no address is given, the kernel would take the one that the socket is bound to.
int loopback_check(struct sockaddr_storage *address)
{
    struct sockaddr_in *four = (struct sockaddr_in *)address;
    struct sockaddr_in6 *six = (struct sockaddr_in6 *)address;
    if (address->ss_family == AF_INET)
        return check_four(&four->sin_addr.s_addr, &four->sin_port);
    if (address->ss_family != AF_INET6)
        return EAFNOSUPPORT;
    if (IN6_IS_ADDR_V4MAPPED(&six->sin6_addr))
        return check_four(&six->sin6_addr.s6_addr32[3], &six->sin6_port);
    if (IN6_IS_ADDR_UNSPECIFIED(&six->sin6_addr))
        six->sin6_addr = in6addr_loopback;
    return IN6_IS_ADDR_LOOPBACK(&six->sin6_addr) ? check_listener(AF_INET6, &six->sin6_addr, &six->sin6_port)
                                                 : ENETUNREACH;
}
