// One client, and the server that it is joined to. Each direction has a thread: the client's own carries what
// it sends, and a second one what the server sends. Every attempt to reach a server ends in one record.
#pragma once

#include "egress/linux/dial.h"
#include "egress/linux/pump.h"

#include <semaphore.h>

typedef struct sb_link {
    struct sb_link *next, **place;
    void (*converse)(struct sb_link *link);
    os_handle client;
    unsigned via;
    net_endpoint target;
    dialled server;
    bool refused;
    int64_t started;
    byte_count sent, received;
    sem_t carried; // posted when the second thread is done
    bool carrying;
    _Atomic bool keeps_client; // the server's end is not the client's
    _Atomic bool server_ended;
} sb_link;

// Takes the client, and has a new thread `converse` with it; past the limit, turns it away.
void links_accept(os_handle client, unsigned via, const net_endpoint *target,
                  void (*converse)(sb_link *link));
// Cuts those that the rules no longer allow.
void links_review(void);
// Once the command is dead: lets what it sent last go out, cuts the rest, and waits for their records.
void links_end(void);

// If it fails, the client has been told. `greeting` goes to the client before anything of the server's.
bool link_open(sb_link *link, unsigned via, const net_endpoint *target, bool tunnel, const char *greeting);
// Carries the rest of what the client sends, unread.
void link_carry(sb_link *link);
// Waits for the server's end, and records. With `keep_client`, true if the client can go on to another
// server.
bool link_close(sb_link *link, bool keep_client);
// Ends the conversation. The client is told why if it speaks HTTP and has no server yet.
void link_refuse(sb_link *link, const refusal *refused);
