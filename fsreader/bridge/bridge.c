#include "fsreader/bridge/bridge.h"

#include "common/base/text.h"
#include "common/git/includes.h"
#include "common/os/confine.h"
#include "common/os/system.h"
#include "common/wire/serve.h"
#include "fsreader/bridge/queue.h"

#include <limits.h>

typedef struct {
    sb_site site;
    sb_channel host, relay;
    bridge_queue queue;
    bool planned, serving;
    bool recording; // journald can still be asked
} sb_bridge;

static SB_RESULT take_plan(const sb_call *call)
{
    sb_bridge *bridge = call->role;
    sb_site *site = &bridge->site;
    const sb_bridge_plan *plan = call->request;
    const sb_policy *policy = &plan->policy;
    if (bridge->planned)
        return error_new(SB_USAGE, "the bridge's fsreader serves one run");
    if (!text_equal(plan->workspace_id, site->workspace_id))
        return error_new(SB_WORKSPACE_REPLACED, "the workspace was replaced as the run started");
    SB_TRY(
        SB_TELL(&bridge->queue.journal, &(sb_operation_log){plan->run_id, site->workspace_path, plan->owner,
                                                            rules_fingerprint(call->arena, policy),
                                                            policy->history_days, policy->history_bytes}));

    bridge_reads *reads = &bridge->queue.reads;
    reads->limits = plan->limits;
    reads->file_limit = policy->file_bytes < plan->limits.file_bytes
                            ? (read_limit){policy->file_bytes, "fileBytes"}
                            : (read_limit){plan->limits.file_bytes, "bridgeFileBytes"};
    reads->view = read_view_new(&site->arena, site, policy);
    // Before the command starts: in a large workspace this outlasts the deadline of a read.
    sb_ignore(read_view_prepare(&reads->view));
    os_random(&reads->next_token, sizeof reads->next_token);
    bridge->planned = bridge->serving = bridge->recording = true;
    return SB_OK;
}

// The relay ends the run when it hears this. No reply follows that the journal does not have.
static void stop(sb_bridge *bridge, const sb_denial *why)
{
    if (bridge->serving && why && !SB_SEND(&bridge->relay, why))
        sb_ignore(channel_flush(&bridge->relay));
    bridge->serving = false;
    if (bridge->recording && !queue_cancel(&bridge->queue, EVERY_CLIENT))
        sb_ignore(queue_settle(&bridge->queue));
    bridge->recording = false;
    bridge->queue.flushing.count = 0;
    channel_close(&bridge->queue.journal);
    channel_close(&bridge->relay);
}

static void stop_unrecorded(sb_bridge *bridge, sb_error cause)
{
    SB_SCOPED_ARENA arena = {0};
    const char *message =
        arena_format(&arena, "the run was ended: the bridge cannot record its reads: %s", cause->message);
    bridge->recording = false;
    stop(bridge,
         &(sb_denial){"bridge-lost", message,
                      .remedy = cause->code == SB_ROLE_DIED ? "Run the command again." : cause->remedy});
}

// Once this has answered, nothing more of the workspace is sent.
static SB_RESULT revoke(const sb_call *call)
{
    sb_bridge *bridge = call->role;
    bridge->queue.revoked = true;
    snapshots_expire(&bridge->queue.reads.snapshots, INT64_MAX);
    sb_error error = bridge->recording ? queue_settle(&bridge->queue) : SB_OK;
    if (error)
        stop_unrecorded(bridge, error);
    return refusals_send(&bridge->queue.reads.refusals, call->peer);
}

static const sb_route host_routes[] = {
    {bridge_plan_schema, take_plan},
    {revoke_bridge_schema, revoke},
    {0},
};

static SB_RESULT hear_relay(sb_bridge *bridge)
{
    SB_SCOPED_ARENA arena = {0};
    sb_message message;
    if (channel_receive(&bridge->relay, &arena,
                        SB_ALLOWED(bridge_call_schema, bridge_hangup_schema, done_schema), &message)) {
        stop(bridge, NULL);
        return SB_OK;
    }
    const sb_bridge_call *call = SB_AS(bridge_call, message);
    const sb_bridge_hangup *hangup = SB_AS(bridge_hangup, message);
    if (hangup)
        return queue_cancel(&bridge->queue, hangup->client);
    // The command is over, and the relay wants to know that none of its last requests was a breach.
    if (!call) {
        SB_TRY(queue_settle(&bridge->queue));
        return error_unless(channel_finish(&bridge->relay, SB_OK), SB_CLOSED);
    }
    sb_error error = queue_accept(&bridge->queue, call);
    if (!error_is(error, SB_BAD_FRAME))
        return error;
    sb_denial breach = bridge_breach(&arena, call->pid, error);
    stop(bridge, &breach);
    return SB_OK;
}

// Of several that are ready, the last is chosen.
enum { RELAY, JOURNAL, HOST };

static SB_RESULT attend(sb_bridge *bridge, int ready, int64_t *due)
{
    if (ready == JOURNAL)
        SB_TRY(queue_take_flush(&bridge->queue));
    for (bool more = ready == RELAY; more && bridge->serving; more = channel_has_unread(&bridge->relay))
        SB_TRY(hear_relay(bridge));
    return bridge->serving ? queue_advance(&bridge->queue, due) : SB_OK;
}

// The host comes first, so that no flood of requests can keep a revocation waiting.
static SB_RESULT await(sb_bridge *bridge, int64_t due, int *ready)
{
    int64_t left = due == INT64_MAX ? 0 : due - os_elapsed();
    int timeout = due == INT64_MAX ? OS_FOREVER
                  : left <= 0      ? 0
                                   : (int)SB_MIN(left / SB_MILLISECOND + 1, INT_MAX);
    os_handle streams[] = {bridge->serving ? bridge->relay.input : OS_NONE,
                           bridge->serving ? bridge->queue.journal.input : OS_NONE, bridge->host.input};
    *ready = HOST;
    return channel_has_unread(&bridge->host) ? SB_OK
                                             : os_wait_readable(streams, SB_COUNT(streams), timeout, ready);
}

static int serve_all(sb_bridge *bridge)
{
    sb_error over = SB_OK;
    for (int64_t due = INT64_MAX; !over;) {
        int ready = -1;
        errors_release();
        over = await(bridge, due, &ready);
        if (!over && ready == HOST)
            over = serve_one(&bridge->host, host_routes, bridge);
        due = INT64_MAX;
        sb_error error = over ? SB_OK : attend(bridge, ready, &due);
        if (error)
            stop_unrecorded(bridge, error);
    }
    stop(bridge, NULL);
    return over->code != SB_CLOSED;
}

static SB_RESULT set_up(int argc, char **argv, sb_site *site)
{
    os_prepare_role(STREAM_TO_RELAY + 1);
    SB_TRY(site_refuse_inside_sandbox());
    SB_TRY(site_open_workspace(argc, argv, site));
    os_close(&site->state);
    git_includes_of_caller(site);
    return os_confine(OS_ROLE_FSREADER, &(os_grant){site->workspace, false}, 1);
}

int bridge_main(int argc, char **argv)
{
    static sb_bridge bridge;
    sb_error unready = set_up(argc, argv, &bridge.site);
    bridge.host = serve_host_channel();
    bridge.relay = channel_open("the relay", os_inherited(STREAM_FROM_RELAY), os_inherited(STREAM_TO_RELAY));
    bridge.queue = (bridge_queue){
        .journal = serve_journal_channel(), .relay = bridge.relay.output, .last = &bridge.queue.waiting};
    return unready ? serve(&bridge.host, host_routes, &bridge, unready) : serve_all(&bridge);
}
