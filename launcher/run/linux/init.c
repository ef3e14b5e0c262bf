#include "launcher/run/linux/init.h"

#include "common/os/linux/native.h"
#include "common/wire/serve.h"
#include "launcher/run/fence/linux/fence.h"
#include "launcher/run/linux/command.h"
#include "launcher/run/linux/leftovers.h"
#include "launcher/run/linux/namespaces.h"
#include "launcher/run/linux/restrict.h"
#include "launcher/run/linux/root.h"
#include "launcher/run/linux/start.h"
#include "launcher/run/linux/terminal.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>

static SB_RESULT prepare(const init_order *order, sb_root *root)
{
    SB_TRY(namespaces_map_identity(order->user, order->group));
    // The command has our uid, and must not reach our descriptors or memory.
    LINUX_TRY(prctl(PR_SET_DUMPABLE, 0), "protect", "init");
    LINUX_TRY(prctl(PR_SET_PDEATHSIG, SIGKILL), "watch", "the launcher");
    umask(0);
    SB_TRY(root_begin(order->site, root));
    if (order->bridge_clients)
        SB_TRY(root_add_tree(root, order->bridge_clients, BRIDGE_CLIENTS));
    return namespaces_start_loopback();
}

// One of the two.
typedef struct {
    sb_root *root;
    sb_fence *fence;
} enclosure;

static SB_RESULT furnish(init_order *order, enclosure space, const sb_view_plan *plan)
{
    SB_TRY(doors_build(&order->site->arena, &plan->network, space.fence, &order->doors));
    sb_error error = space.root ? root_enter(space.root, plan) : SB_OK;
    SB_TRY(error_is(error, SB_POLICY) ? error : error_wrap(error, SB_ISOLATION, "the view cannot be built"));
    if (plan->pty)
        SB_TRY(terminal_open(plan, order));
    os_close(&order->hand_over);
    return error_wrap(space.root ? restrict_to_view(order->site, plan, &space.root->draft)
                                 : fence_furnish(space.fence, plan),
                      SB_ISOLATION, "the command cannot be confined");
}

// Nothing is looked up in a waiting view, so its command still finds the workspace as it is then.
static SB_RESULT await_command(init_order *order, enclosure space, sb_channel *launcher, sb_message *message)
{
    sb_error error = furnish(order, space, message->body);
    if (error)
        return error_wrap(error, SB_STALE_VIEW, "no view is ready for this run");
    if (space.root) {
        root_remember_masks(space.root);
        start_ahead(&order->site->arena, message->body);
    }
    order->waited = true;
    SB_TRY(channel_receive(launcher, &order->site->arena, SB_ALLOWED(view_plan_schema), message));
    return space.root ? root_check_masks(space.root, message->body) : fence_check(space.fence, message->body);
}

static SB_RESULT begin_bridge(const init_order *order, const sb_fence *fence, sb_view_plan *plan,
                              init_bridge **bridge)
{
    const char *place = BRIDGE_ADDRESS;
    if (!order->bridge_clients)
        return error_new(SB_USAGE, "a run with the bridge needs a launcher that was started for it");
    if (fence)
        SB_TRY(fence_place_for_bridge(fence, &place));
    return bridge_begin(&order->site->arena, &plan->bridge.limits,
                        fence ? order->bridge_clients : BRIDGE_CLIENTS, place, &plan->environment, bridge);
}

static SB_RESULT save_draft(sb_arena *arena, const sb_view_plan *plan, memory_draft *draft,
                            sb_run_result *result)
{
    SB_TRY(memory_draft_save(draft, arena, plan));
    if (draft->memory != OS_NONE)
        SB_PUSH(arena, &result->isolation.hard_limits, "draftBytes");
    if (draft->verdict.code) {
        result->denial = draft->verdict;
        result->stopped = true;
    }
    return SB_OK;
}

static SB_RESULT run(init_order *order, enclosure space, sb_channel *launcher, sb_run_result *result)
{
    sb_arena *arena = &order->site->arena;
    sb_message message;
    SB_TRY(channel_receive(launcher, arena, SB_ALLOWED(view_plan_schema), &message));
    const sb_view_plan *plan = message.body;
    SB_TRY(plan->argv.count ? furnish(order, space, plan) : await_command(order, space, launcher, &message));
    sb_view_plan aimed = *(const sb_view_plan *)message.body;
    if (space.fence)
        fence_aim(space.fence, &aimed);
    if (chdir(aimed.directory) < 0)
        return error_wrap(linux_error("enter", aimed.directory), SB_WORKSPACE,
                          "the directory is not in the view");
    init_bridge *bridge = NULL;
    if (*aimed.bridge.run_id)
        SB_TRY(begin_bridge(order, space.fence, &aimed, &bridge));
    SB_TRY(doors_open(arena, &order->doors, space.fence ? space.fence->home : "/dev/shm", &aimed));

    // Nothing runs until the journal has the run.
    SB_TRY(channel_receive(launcher, arena, SB_ALLOWED(done_schema), &message));
    umask(order->caller_umask);
    memory_draft *draft = space.root ? &space.root->draft : NULL;
    SB_TRY(command_run(arena, &aimed, order->streams, launcher, bridge, &order->doors, space.fence, draft,
                       result));
    if (draft)
        SB_TRY(save_draft(arena, &aimed, draft, result));
    result->left_view = space.root && space.root->left_view;
    result->notes = leftovers_describe(arena, space.fence ? space.fence->home : order->site->home);
    return SB_OK;
}

int init_main(init_order *order)
{
    // Lets go of the launcher's streams, and keeps the command's three numbers from being reused.
    for (int number = 0; number < 3; number++)
        dup2(order->streams[0], number);
    close_range(3, STREAM_COMMAND + 2, 0);
    sb_channel launcher = channel_open("the launcher", order->launcher, order->launcher);
    sb_root root;
    sb_fence fence;
    enclosure space = order->no_namespaces ? (enclosure){.fence = &fence} : (enclosure){.root = &root};
    sb_run_result result = {0};
    sb_error error = space.fence ? fence_begin(order, &fence) : prepare(order, &root);
    if (!error)
        error = run(order, space, &launcher, &result);
    else if (space.root)
        error = namespaces_refused(error);
    for (size_t i = 0; i < SB_COUNT(order->streams); i++)
        os_close(&order->streams[i]);
    if (!error)
        error = SB_SEND(&launcher, &result);
    error = channel_finish(&launcher, error);
    // Taking the view down would compete with the rest of the run. The launcher ends us when it suits.
    for (uint8_t ignored; order->waited && read(order->launcher, &ignored, 1) > 0;) {
    }
    return error != SB_OK;
}
