#include "host/core/group.h"

#include "common/base/text.h"
#include "common/os/network.h"
#include "common/paths/path.h"
#include "common/wire/bridge.h"
#include "common/wire/serve.h"
#include "host/core/progress.h"

#include <string.h>

enum {
    STREAMS_MAX = SB_MAX(STREAM_FROM_JOURNAL + 2 * JOURNAL_CLIENTS_MAX, STREAM_EGRESS + 1),
    LAST_WORDS_MS = 200
};

// A role's own ends of its pipes, which the host closes once it has started.
typedef struct {
    os_handle streams[STREAMS_MAX];
    size_t count;
} wiring;

static void close_wiring(wiring *ends)
{
    for (size_t i = 0; i < ends->count; i++)
        os_close(&ends->streams[i]);
}

static void prepare(sb_host *host, const char *workspace, sb_group *group)
{
    *group = (sb_group){.host = host,
                        .workspace = workspace,
                        .egress_end = OS_NONE,
                        .command_streams = {os_inherited(0), os_inherited(1), os_inherited(2)}};
    for (sb_role role = 0; role < ROLE_COUNT; role++)
        group->members[role].channel = channel_open(role_names[role], OS_NONE, OS_NONE);
}

sb_error group_open(sb_host *host, const char *workspace, sb_group *group)
{
    prepare(host, workspace, group);
    SB_TRY(host_examine(host, host->state_root));
    return installation_verdict(&host->installation);
}

static SB_RESULT wire_to_journal(sb_group *group, wiring *ends)
{
    if (group->journal_end_count == SB_COUNT(group->journal_ends))
        return error_new(SB_COMPONENT, "manifest.json gives journald too many clients");
    os_handle *journal = &group->journal_ends[group->journal_end_count];
    journal[0] = journal[1] = OS_NONE;
    group->journal_end_count += 2;
    ends->count = STREAM_TO_JOURNAL + 1;
    SB_TRY(os_pipe(&journal[0], &ends->streams[STREAM_TO_JOURNAL]));
    return os_pipe(&ends->streams[STREAM_FROM_JOURNAL], &journal[1]);
}

static void wire_to_clients(sb_group *group, wiring *ends)
{
    memcpy(&ends->streams[STREAM_FROM_JOURNAL], group->journal_ends,
           group->journal_end_count * sizeof(os_handle));
    ends->count = STREAM_FROM_JOURNAL + group->journal_end_count;
    group->journal_end_count = 0;
}

static SB_RESULT wire_to_relay(sb_group *group, wiring *ends)
{
    SB_TRY(wire_to_journal(group, ends));
    group->bridge_ends[0] = group->bridge_ends[1] = OS_NONE;
    group->bridged = true;
    ends->count = STREAM_TO_RELAY + 1;
    SB_TRY(os_pipe(&group->bridge_ends[0], &ends->streams[STREAM_TO_RELAY]));
    return os_pipe(&ends->streams[STREAM_FROM_RELAY], &group->bridge_ends[1]);
}

static SB_RESULT wire(sb_group *group, sb_role role, const sb_component *component, wiring *ends)
{
    sb_channel *channel = &group->members[role].channel;
    for (size_t i = 0; i < STREAMS_MAX; i++)
        ends->streams[i] = OS_NONE;
    ends->count = STREAM_REPLIES + 1;
    SB_TRY(os_pipe(&ends->streams[STREAM_REQUESTS], &channel->output));
    SB_TRY(os_pipe(&channel->input, &ends->streams[STREAM_REPLIES]));
    channel->waiting = progress_wait;
    if (role == ROLE_BRIDGE)
        return wire_to_relay(group, ends);
    if (role != ROLE_JOURNALD)
        return component->journal ? wire_to_journal(group, ends) : SB_OK;
    wire_to_clients(group, ends);
    return SB_OK;
}

sb_error group_add(sb_group *group, sb_role role)
{
    const sb_host *host = group->host;
    const sb_component *component;
    __attribute__((cleanup(close_wiring))) wiring ends = {0};
    SB_TRY(installation_find(&host->installation, role_names[role], &component));
    SB_TRY(wire(group, role, component, &ends));

    SB_SCOPED_ARENA arena = {0};
    const char *argv[7] = {role_names[role], host->state_root, group->workspace, host->home};
    bool relays = role == ROLE_LAUNCHER && group->bridged;
    if (relays || role == ROLE_BRIDGE)
        argv[4] = BRIDGE_ARGUMENT;
    if (relays) {
        argv[5] = path_join(&arena, host->installation.directory, "bridge");
        ends.streams[STREAM_FROM_READER] = os_take(&group->bridge_ends[0]);
        ends.streams[STREAM_TO_READER] = os_take(&group->bridge_ends[1]);
        ends.count = STREAM_TO_READER + 1;
    }
    if (role == ROLE_LAUNCHER && os_lends_network()) {
        SB_TRY(os_socket_pair(&group->egress_end, &ends.streams[STREAM_EGRESS]));
        ends.count = STREAM_EGRESS + 1;
    }
    if (role == ROLE_EGRESS) {
        ends.streams[STREAM_LAUNCHER] = os_take(&group->egress_end);
        ends.count = STREAM_LAUNCHER + 1;
    }
    wiring given = ends;
    for (int number = 0; role == ROLE_LAUNCHER && number < 3; number++) {
        given.streams[STREAM_COMMAND + number] = group->command_streams[number];
        given.count = SB_MAX(given.count, STREAM_COMMAND + (size_t)number + 1);
    }
    SB_TRY(os_spawn(component->file, argv, given.streams, given.count, &group->members[role].process));
    group->members[role].running = true;
    return SB_OK;
}

sb_error group_start(sb_host *host, const char *workspace, sb_role role, sb_group *group)
{
    SB_TRY(group_open(host, workspace, group));
    SB_TRY(group_add(group, role));
    return group->journal_end_count ? group_add(group, ROLE_JOURNALD) : SB_OK;
}

sb_error group_start_egress(sb_group *run, const sb_open_network *order, sb_group *group)
{
    prepare(run->host, run->workspace, group);
    group->egress_end = os_take(&run->egress_end);
    SB_TRY(group_add(group, ROLE_EGRESS));
    SB_TRY(group_add(group, ROLE_JOURNALD));
    SB_TRY(group_each(group, ROLE_EGRESS, SB_MESSAGE(order), (const sb_schema_getter[]){NULL}, NULL, NULL));
    return group_request(group, ROLE_EGRESS, SB_MESSAGE(&(sb_watch_network){}));
}

static const char *reap(sb_group *group, sb_role role)
{
    group_role *member = &group->members[role];
    group_dismiss(group, role);
    bool running = member->running;
    member->running = false;
    return running ? os_reap(&group->host->arena, member->process) : "has ended";
}

static SB_RESULT say_how_it_ended(sb_group *group, sb_role role)
{
    sb_error error = error_new(SB_ROLE_DIED, "%s %s before it answered", role_names[role], reap(group, role));
    bool may_have_written = group->members[ROLE_FSWRITER].running || role == ROLE_FSWRITER;
    return may_have_written
               ? error
               : error_remedy(error, "Try again; `ysb maintain status` checks the installation.");
}

// A client knows only that journald has gone. It told its host why, if it could.
static SB_RESULT ask_after_journald(sb_group *group, sb_error hearsay)
{
    sb_channel *channel = &group->members[ROLE_JOURNALD].channel;
    int ready;
    if (channel->input == OS_NONE || os_wait_readable(&channel->input, 1, LAST_WORDS_MS, &ready) || ready < 0)
        return hearsay;
    sb_message item;
    sb_error error = channel_next(channel, &group->host->arena, (const sb_schema_getter[]){NULL}, &item);
    return error_is(error, SB_ROLE_DIED) ? say_how_it_ended(group, ROLE_JOURNALD) : error ? error : hearsay;
}

static SB_RESULT explain(sb_group *group, sb_role role, sb_error error)
{
    if (!error_is(error, SB_ROLE_DIED))
        return error;
    if (text_starts_with(error->message, role_names[role]))
        return say_how_it_ended(group, role);
    return ask_after_journald(group, error);
}

sb_error group_request(sb_group *group, sb_role role, sb_message request)
{
    return channel_request(&group->members[role].channel, request);
}

sb_error group_next(sb_group *group, sb_role role, sb_arena *arena, const sb_schema_getter *allowed,
                    sb_message *item)
{
    return explain(group, role, channel_next(&group->members[role].channel, arena, allowed, item));
}

sb_error group_expect(sb_group *group, sb_role role, sb_schema_getter schema, void *reply)
{
    return explain(group, role,
                   channel_expect(&group->members[role].channel, &group->host->arena, schema, reply));
}

sb_error group_each(sb_group *group, sb_role role, sb_message request, const sb_schema_getter *allowed,
                    group_visitor visit, void *context)
{
    SB_TRY(group_request(group, role, request));
    for (;;) {
        SB_SCOPED_ARENA arena = {0};
        sb_message item;
        SB_TRY(group_next(group, role, &arena, allowed, &item));
        if (!item.schema)
            return SB_OK;
        if (visit)
            SB_TRY(visit(context, item));
        SB_TRY(group->host->out.failure);
    }
}

void group_dismiss(sb_group *group, sb_role role)
{
    channel_close(&group->members[role].channel);
}

// The end of its replies is the end of the role, and unlike the process that can be waited for with
// a progress line.
void group_await(sb_group *group, sb_role role)
{
    sb_channel *channel = &group->members[role].channel;
    os_close(&channel->output);
    if (channel->input != OS_NONE)
        progress_wait(channel);
    reap(group, role);
}

void group_part_with(sb_group *group, sb_role role)
{
    group_role *member = &group->members[role];
    sb_channel *channel = &member->channel;
    int ready;
    if (!group->host)
        return;
    os_close(&channel->output);
    if (channel->input != OS_NONE)
        progress_wait(channel);
    if (channel->input == OS_NONE || !os_wait_readable(&channel->input, 1, OS_FOREVER, &ready))
        member->running = false;
}

void group_abandon(sb_group *group)
{
    group->host = NULL;
}

// journald goes last, so that its clients can record until they end.
void group_stop(sb_group *group)
{
    for (size_t i = 0; group->bridged && i < SB_COUNT(group->bridge_ends); i++)
        os_close(&group->bridge_ends[i]);
    if (!group->host)
        return;
    while (group->journal_end_count)
        os_close(&group->journal_ends[--group->journal_end_count]);
    os_close(&group->egress_end);
    for (sb_role role = 0; role < ROLE_JOURNALD; role++)
        os_close(&group->members[role].channel.output);
    for (sb_role role = 0; role < ROLE_COUNT; role++)
        group_await(group, role);
    group->host = NULL;
}
