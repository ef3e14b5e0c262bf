// Process 1 of the sandbox. It builds the view, gives up its rights, starts the command, and reports
// once everything that the command started is dead. If it dies, the kernel kills the rest.
#pragma once

#include "common/store/site.h"
#include "launcher/run/network/linux/doors.h"

typedef struct {
    sb_site *site;
    uint32_t user;
    uint32_t group;
    uint32_t caller_umask;
    os_handle launcher;         // a socket, for frames
    os_handle hand_over;        // a socket, for the master side of the command's terminal
    os_handle streams[3];       // the command's ends of its pipes
    bool errors_apart;          // its errors go to their pipe even when it has a terminal
    bool waited;                // the view was built ahead of its command
    const char *bridge_clients; // outside; NULL unless the launcher has streams to the bridge
    sb_error no_namespaces;     // why there are none; then the sandbox is a fence
    run_doors doors;
} init_order;

int init_main(init_order *order);
