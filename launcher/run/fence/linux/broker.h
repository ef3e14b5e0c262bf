// The calls that Landlock does not judge come to init. What a command could change after the check (a path,
// an address, a descriptor) is never checked and then let through: init makes the call itself, on what it
// checked.
#pragma once

#include "common/store/copies.h"

#include <limits.h>
#include <linux/seccomp.h>

#define BROKER_BRIDGE COPY_OWN_PREFIX "bridge" // beside the view

typedef struct {
    os_handle listener;
    const char *own; // the directory that has the view, the home and the temporary files
    struct seccomp_notif notice;
} broker_call;

// Each handler gives the call's result, a negative error number, or one of these.
enum { CALL_GOES_ON = INT_MIN, CALL_IS_ANSWERED };

// When the listener is readable. False once no process is left that could call.
bool broker_serve(os_handle listener, const char *own);
void broker_answer(const broker_call *call, long result);
// Makes the descriptor the call's result.
long broker_give(const broker_call *call, os_handle given, bool close_on_exec);

// callers.c: what a call's arguments stand for.
bool caller_read(const broker_call *call, uint64_t address, void *into, size_t size);
// Zero, or a negative error number.
int caller_read_path(const broker_call *call, uint64_t address, char path[PATH_MAX]);
// What the system shows as the name of one of its descriptors, or with AT_FDCWD of its directory.
bool caller_name_of(const broker_call *call, int descriptor, char name[PATH_MAX]);
// Opens, as a mere place, what the path leads to from that descriptor; with "", the descriptor's own file.
// A negative error number if it cannot.
int caller_find(const broker_call *call, int base, const char *path, bool follow);
// Whether the run may change it.
bool caller_owns(const broker_call *call, os_handle place);
// A name for a place, for calls that take no descriptor.
const char *caller_path_to(os_handle place, char path[32]);

long metadata_serve(const broker_call *call); // also gets every call that no other handler takes
long metadata_check_request(const broker_call *call);
long opens_serve(const broker_call *call);
long opens_serve_terminal(const broker_call *call);
long sockets_create(const broker_call *call);
long sockets_listen(const broker_call *call);
long sockets_connect(const broker_call *call);
