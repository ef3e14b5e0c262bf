#include "egress/linux/resolver.h"

#include "common/base/text.h"
#include "common/os/stream.h"
#include "egress/linux/turns.h"

#include <ares.h>
#include <arpa/nameser.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>

enum { NAMES_MAX = 512, PER_FAMILY = RESOLVED_MAX / 2 };
typedef enum { IPV4, IPV6, FAMILIES } family;
#define KEPT_FOR (30 * SB_SECOND)
#define FAILURE_KEPT_FOR SB_SECOND
// Some name servers drop questions for IPv6. IPv4 gets its full time, since many machines have nothing else.
#define IPV6_WAIT (50 * SB_MILLISECOND)

typedef struct {
    char name[ENDPOINT_NAME_MAX + 1];
    bool asked;
    unsigned open, waiting; // questions and threads; while there are any, the slot is not reused
    int status;
    int64_t started, ipv4_answered, expires;
    address_list found[FAMILIES];
} lookup;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t change = PTHREAD_COND_INITIALIZER;
static lookup lookups[NAMES_MAX];
static size_t lookup_count;
static bool running, stopped;
static int wake[2];
static ares_channel channel; // only the resolver's thread uses it
static sb_buffer hosts_file;

sb_error resolver_prepare(void)
{
    sb_ignore(os_slurp("/etc/hosts", 64 * SB_MIB, &hosts_file));
    LINUX_TRY(pipe2(wake, O_NONBLOCK), "create", "a pipe");
    int status = ares_init(&channel);
    return status ? error_new(SB_IO, "the resolver's settings are unusable: %s", ares_strerror(status))
                  : SB_OK;
}

static void add(address_list *list, net_address address)
{
    if (list->count < RESOLVED_MAX)
        list->items[list->count++] = address;
}

static void search_hosts_file(const char *name, address_list *found)
{
    const char *text = buffer_text(&hosts_file);
    for (const char *at = text; (at = strcasestr(at, name)); at += strcspn(at, "\n")) {
        SB_SCOPED_ARENA arena = {0};
        const char *start = memrchr(text, '\n', (size_t)(at - text));
        start = start ? start + 1 : text;
        char *rest, *word = strtok_r(arena_copy(&arena, start, strcspn(start, "#\n")), " \t\r", &rest);
        net_address address;
        if (!word || !address_parse(word, &address))
            continue;
        while ((word = strtok_r(NULL, " \t\r", &rest)))
            if (strcasecmp(word, name) == 0)
                add(found, address);
    }
}

static void conclude(lookup *self, family asked, int status, const address_list *found)
{
    HOLDING(&lock);
    self->found[asked] = *found;
    self->status = self->status && self->status != ARES_ENODATA ? self->status : status;
    if (asked == IPV4 && found->count)
        self->ipv4_answered = os_elapsed();
    bool any = self->found[IPV4].count || self->found[IPV6].count;
    self->expires = os_elapsed() + (any ? KEPT_FOR : FAILURE_KEPT_FOR);
    self->open--;
    pthread_cond_broadcast(&change);
}

static void hear_ipv4(void *argument, int status, int timeouts, unsigned char *reply, int size)
{
    struct ares_addrttl records[PER_FAMILY];
    int count = PER_FAMILY;
    address_list found = {0};
    (void)timeouts;
    status = status ? status : ares_parse_a_reply(reply, size, NULL, records, &count);
    for (int i = 0; !status && i < count; i++)
        add(&found, address_of_ipv4((const uint8_t *)&records[i].ipaddr));
    conclude(argument, IPV4, status, &found);
}

static void hear_ipv6(void *argument, int status, int timeouts, unsigned char *reply, int size)
{
    struct ares_addr6ttl records[PER_FAMILY];
    int count = PER_FAMILY;
    address_list found = {0};
    (void)timeouts;
    status = status ? status : ares_parse_aaaa_reply(reply, size, NULL, records, &count);
    for (int i = 0; !status && i < count; i++)
        memcpy(&found.items[found.count++], &records[i].ip6addr, sizeof(net_address));
    conclude(argument, IPV6, status, &found);
}

static lookup *next_to_ask(void)
{
    HOLDING(&lock);
    for (lookup *each = lookups; each < lookups + lookup_count; each++)
        if (!each->asked) {
            each->asked = true;
            return each;
        }
    return NULL;
}

static void await_replies(void)
{
    ares_socket_t sockets[ARES_GETSOCK_MAXNUM];
    struct pollfd watched[ARES_GETSOCK_MAXNUM + 1] = {{wake[0], POLLIN}};
    struct timeval room, *left = ares_timeout(channel, NULL, &room);
    unsigned wanted = (unsigned)ares_getsock(channel, sockets, ARES_GETSOCK_MAXNUM), count = 1;
    for (unsigned i = 0; i < ARES_GETSOCK_MAXNUM; i++) {
        int events = (wanted >> i & 1 ? POLLIN : 0) | (wanted >> (i + ARES_GETSOCK_MAXNUM) & 1 ? POLLOUT : 0);
        if (events)
            watched[count++] = (struct pollfd){sockets[i], (short)events};
    }
    poll(watched, count, left ? (int)(left->tv_sec * 1000 + left->tv_usec / 1000 + 1) : -1);
    for (char rung[64]; read(wake[0], rung, sizeof rung) > 0;) {
    }
    for (const struct pollfd *each = watched + 1; each < watched + count; each++)
        ares_process_fd(channel, each->revents & ~POLLOUT ? each->fd : ARES_SOCKET_BAD,
                        each->revents & POLLOUT ? each->fd : ARES_SOCKET_BAD);
}

static void *ask_for_ever(void *unused)
{
    for (;; await_replies())
        for (lookup *each; (each = next_to_ask());) {
            ares_search(channel, each->name, ns_c_in, ns_t_a, hear_ipv4, each);
            ares_search(channel, each->name, ns_c_in, ns_t_aaaa, hear_ipv6, each);
        }
    return unused;
}

// One that is under way or fresh, else a new one. NULL if every slot is in use.
static lookup *join(const char *name)
{
    lookup *spare = NULL;
    for (lookup *each = lookups; each < lookups + lookup_count; each++) {
        if ((each->open || each->expires > os_elapsed()) && text_equal(each->name, name))
            return each;
        if (!each->open && !each->waiting && (!spare || each->expires < spare->expires))
            spare = each;
    }
    spare = lookup_count < NAMES_MAX ? &lookups[lookup_count++] : spare;
    running = running || !os_start_thread(ask_for_ever, NULL);
    if (!spare || !running)
        return NULL;
    *spare = (lookup){.open = FAMILIES, .started = os_elapsed()};
    (void)snprintf(spare->name, sizeof spare->name, "%s", name);
    (void)!write(wake[1], "", 1);
    return spare;
}

static const char *ask(const char *name, int64_t patience, address_list *found)
{
    HOLDING(&lock);
    lookup *self = join(name);
    if (!self)
        return "too many names are being looked up";
    self->waiting++;
    while (self->open && !stopped &&
           turn_await(&change, &lock,
                      self->ipv4_answered ? self->ipv4_answered + IPV6_WAIT : self->started + patience)) {
    }
    self->waiting--;
    // In turn, so that a family whose packets get lost delays a connection only once.
    for (size_t i = 0; i < PER_FAMILY; i++)
        for (const address_list *each = self->found; each < self->found + FAMILIES; each++)
            if (i < each->count)
                add(found, each->items[i]);
    if (found->count)
        return NULL;
    if (self->open)
        return "the name server does not answer";
    return !self->status || self->status == ARES_ENOTFOUND || self->status == ARES_ENODATA
               ? "there is no such host"
               : ares_strerror(self->status);
}

const char *resolver_find(const net_endpoint *host, int64_t patience, address_list *found)
{
    const char *dot = strrchr(host->name, '.');
    *found = (address_list){0};
    if (host->is_address)
        add(found, host->address);
    else if (text_equal(dot ? dot + 1 : host->name, "localhost"))
        *found = (address_list){{address_loopbacks[0], address_loopbacks[1]}, SB_COUNT(address_loopbacks)};
    else
        search_hosts_file(host->name, found);
    return found->count ? NULL : ask(host->name, patience, found);
}

void resolver_stop(void)
{
    HOLDING(&lock);
    stopped = true;
    pthread_cond_broadcast(&change);
}
