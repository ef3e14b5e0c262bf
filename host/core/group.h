// The roles that one job needs, joined by pipes. Each exits when its channel closes.
#pragma once

#include "common/os/process.h"
#include "common/wire/channel.h"
#include "host/core/host.h"

enum { JOURNAL_CLIENTS_MAX = 3 };

typedef struct {
    bool running; // started, and not yet waited for
    os_process process;
    sb_channel channel;
} group_role;

typedef struct {
    sb_host *host;
    const char *workspace;
    group_role members[ROLE_COUNT];
    os_handle journal_ends[2 * JOURNAL_CLIENTS_MAX]; // journald's, until it starts
    size_t journal_end_count;
    os_handle bridge_ends[2]; // the launcher's, from when the bridge's fsreader starts until it does
    bool bridged;
    os_handle egress_end;         // of the socket between the launcher and egress, until that starts
    os_handle command_streams[3]; // lent to the launcher as it starts; the host's own unless replaced
} sb_group;

#define SCOPED_GROUP __attribute__((cleanup(group_stop))) sb_group

// Checks the whole installation. The group starts as {0}, and has no role yet.
SB_RESULT group_open(sb_host *host, const char *workspace, sb_group *group);
// journald comes last, since it is started with its clients' pipes. The bridge comes before the launcher.
SB_RESULT group_add(sb_group *group, sb_role role);
// Opens a group of this role and, if it needs one, a journald.
SB_RESULT group_start(sb_host *host, const char *workspace, sb_role role, sb_group *group);
// Opens a group of an egress for the launcher of `run`, and a journald. Its reply to `watch_network` is open.
SB_RESULT group_start_egress(sb_group *run, const sb_open_network *order, sb_group *group);

// Takes one frame of a reply, which lasts only for the call.
typedef sb_error (*group_visitor)(void *context, sb_message item);

// As their namesakes in channel.h. If a role has died, the failure says how.
SB_RESULT group_request(sb_group *group, sb_role role, sb_message request);
SB_RESULT group_next(sb_group *group, sb_role role, sb_arena *arena, const sb_schema_getter *allowed,
                     sb_message *item);
// The reply lives as long as the host.
SB_RESULT group_expect(sb_group *group, sb_role role, sb_schema_getter schema, void *reply);
SB_RESULT group_each(sb_group *group, sb_role role, sb_message request, const sb_schema_getter *allowed,
                     group_visitor visit, void *context);

// Tells a role that it is done, without waiting for it.
void group_dismiss(sb_group *group, sb_role role);
void group_await(sb_group *group, sb_role role);
// Leaves an idle role's process to end by itself. Unless it was dismissed, the end of its replies is awaited.
void group_part_with(sb_group *group, sb_role role);
// Leaves the roles to end by themselves when this process does.
void group_abandon(sb_group *group);
void group_stop(sb_group *group);
