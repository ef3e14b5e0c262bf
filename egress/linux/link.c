#include "egress/linux/link.h"

#include "egress/linux/resolver.h"
#include "egress/linux/turns.h"
#include "egress/linux/workers.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>

enum { DRAIN_PIECE = 16 * 1024 };
#define LAST_WORDS (250 * SB_MILLISECOND)
#define LINGER SB_SECOND
#define TIME_TO_RECORD (10 * SB_SECOND)

// Guards the list, and every link's sockets against being closed while another thread shuts them down.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t emptied = PTHREAD_COND_INITIALIZER;
static sb_link *links;
static uint64_t link_count;
static bool ending;

static void record(const sb_link *link, const char *outcome, const char *refused)
{
    uint64_t duration_ms = (uint64_t)((os_elapsed() - link->started) / SB_MILLISECOND);
    gate_record(
        &(sb_connection_record){outcome,
                                refused,
                                {link->via, link->target.name, link->target.port, link->server.address_text,
                                 link->sent, link->received, duration_ms}});
}

static void hasten(os_handle socket)
{
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

// A clean end would pass off half a reply as the whole. A reset comes when the socket is closed.
static void break_off(sb_link *link)
{
    link->server_ended = true;
    setsockopt(link->client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    shutdown(link->client, SHUT_RD);
    shutdown(link->server.socket, SHUT_RDWR);
}

static bool is_allowed(const sb_link *link)
{
    return link->via == VIA_PUBLISHED ||
           (gate_judge(&link->target, false) == HOST_ALLOWED &&
            (!link->server.judged ||
             gate_judge_address(link->server.address, link->target.port) == HOST_ALLOWED));
}

static void carry_replies(void *argument)
{
    sb_link *link = argument;
    if (pump_all(link->server.socket, link->client, &link->received) != PUMP_ENDED) {
        break_off(link);
    } else if (!link->keeps_client && !link->server_ended) {
        link->server_ended = true;
        shutdown(link->client, SHUT_WR);
    }
    sem_post(&link->carried);
}

static bool start_carrier(sb_link *link)
{
    link->carrying = sem_init(&link->carried, 0, 0) == 0 && workers_start(carry_replies, link);
    return link->carrying;
}

// The rules may have changed while it was being dialled.
static void adopt(sb_link *link, const dialled *server)
{
    HOLDING(&lock);
    link->server = *server;
    if (server->socket != OS_NONE && !is_allowed(link))
        break_off(link);
    else if (server->socket != OS_NONE && ending)
        shutdown(server->socket, SHUT_RD);
}

bool link_open(sb_link *link, unsigned via, const net_endpoint *target, bool tunnel, const char *greeting)
{
    SB_SCOPED_ARENA arena = {0};
    dialled server = {OS_NONE};
    link->via = via;
    link->target = *target;
    link->started = os_elapsed();
    refusal refused = gate_admit(&arena);
    if (!refused.outcome)
        refused = via == VIA_PUBLISHED ? dial_inside(&arena, target, link->client, &server)
                                       : dial_host(&arena, target, tunnel, link->client, &server);
    adopt(link, &server);
    if (refused.outcome) {
        link_refuse(link, &refused);
        return false;
    }
    hasten(server.socket);
    if (pump_send(link->client, bytes_of(greeting), NULL) && start_carrier(link))
        return true;
    break_off(link);
    return false;
}

void link_carry(sb_link *link)
{
    if (pump_all(link->client, link->server.socket, &link->sent) == PUMP_SOURCE_FAILED)
        break_off(link);
}

static void forget_server(sb_link *link)
{
    HOLDING(&lock);
    os_close(&link->server.socket);
    link->server = (dialled){OS_NONE};
    link->sent = link->received = 0;
    link->carrying = false;
    link->keeps_client = false;
}

// A server that is left gets a moment to show that it had more to say.
static void await_carrier(sb_link *link)
{
    struct timespec until = linux_timespec(os_now() + LINGER);
    if (link->keeps_client && sem_timedwait(&link->carried, &until) == 0)
        return;
    if (link->keeps_client)
        shutdown(link->server.socket, SHUT_RDWR);
    TEMP_FAILURE_RETRY(sem_wait(&link->carried));
}

bool link_close(sb_link *link, bool keep_client)
{
    uint64_t received = link->received;
    if (link->server.socket == OS_NONE)
        return true;
    link->keeps_client = keep_client;
    shutdown(link->server.socket, SHUT_WR);
    if (link->carrying)
        await_carrier(link);
    bool clean = received == link->received && !link->server_ended;
    if (!link->refused)
        record(link, "connected", "");
    forget_server(link);
    return clean;
}

// Closing with bytes unread would reset the connection, and the client might never read the reply.
static void tell(const sb_link *link, const refusal *refused, int64_t linger)
{
    SB_SCOPED_ARENA arena = {0};
    char unread[DRAIN_PIECE];
    sb_bytes reply = bytes_of(refusal_reply(&arena, refused));
    int64_t deadline = os_elapsed() + linger;
    if (link->via != VIA_HTTP && link->via != VIA_CONNECT)
        return;
    send(link->client, reply.data, reply.size, MSG_DONTWAIT);
    shutdown(link->client, SHUT_WR);
    while (poll(&(struct pollfd){(int)link->client, POLLIN}, 1, milliseconds_until(deadline)) > 0 &&
           read(link->client, unread, sizeof unread) > 0 && os_elapsed() < deadline) {
    }
}

void link_refuse(sb_link *link, const refusal *refused)
{
    gate_deny(refused);
    link->refused = true;
    record(link, refused->outcome, refused->denial.code ? refused->denial.message : "");
    if (link->server.socket != OS_NONE)
        break_off(link);
    else
        tell(link, refused, link->place ? LINGER : 0);
}

static void leave(sb_link *link)
{
    HOLDING(&lock);
    if (link->place) {
        *link->place = link->next;
        if (link->next)
            link->next->place = link->place;
        link_count--;
    }
    os_close(&link->client);
    free(link);
    if (!links)
        pthread_cond_signal(&emptied);
}

static void attend(void *argument)
{
    sb_link *link = argument;
    hasten(link->client);
    link->converse(link);
    link_close(link, false);
    leave(link);
}

static bool enter(sb_link *link)
{
    HOLDING(&lock);
    if (link_count >= gate()->order.plan.concurrent)
        return false;
    link->next = links;
    link->place = &links;
    if (links)
        links->place = &link->next;
    links = link;
    link_count++;
    return true;
}

void links_accept(os_handle client, unsigned via, const net_endpoint *target, void (*converse)(sb_link *link))
{
    SB_SCOPED_ARENA arena = {0};
    sb_link *link = malloc(sizeof *link);
    if (!link)
        abort();
    *link = (sb_link){.converse = converse,
                      .client = client,
                      .via = via,
                      .target = *target,
                      .server = {OS_NONE},
                      .started = os_elapsed()};
    if (enter(link) && workers_start(attend, link))
        return;
    refusal refused = refusal_of_limit(&arena, "networkConcurrent", gate()->order.plan.concurrent);
    link_refuse(link, &refused);
    leave(link);
}

void links_review(void)
{
    HOLDING(&lock);
    for (sb_link *link = links; link; link = link->next)
        if (link->server.socket != OS_NONE && !is_allowed(link))
            break_off(link);
}

static void await_all(int64_t patience)
{
    for (int64_t deadline = os_elapsed() + patience; links && turn_await(&emptied, &lock, deadline);) {
    }
}

void links_end(void)
{
    gate_stop_asking();
    HOLDING(&lock);
    ending = true;
    // Nobody is left inside to hear from the outside.
    for (sb_link *link = links; link; link = link->next)
        shutdown(link->via == VIA_PUBLISHED ? link->client : link->server.socket, SHUT_RD);
    await_all(LAST_WORDS);
    resolver_stop();
    for (sb_link *link = links; link; link = link->next) {
        shutdown(link->client, SHUT_RDWR);
        shutdown(link->server.socket, SHUT_RDWR);
    }
    await_all(TIME_TO_RECORD);
}
