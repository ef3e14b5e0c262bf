#include "launcher/run/linux/init.h"

#include "common/os/linux/native.h"
#include "common/wire/serve.h"
#include "launcher/run/linux/command.h"
#include "launcher/run/linux/leftovers.h"
#include "launcher/run/linux/namespaces.h"
#include "launcher/run/linux/restrict.h"
#include "launcher/run/linux/root.h"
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

static SB_RESULT furnish(init_order *order, sb_root *root, const sb_view_plan *plan)
{
    SB_TRY(error_wrap(root_enter(root, plan), SB_ISOLATION, "the view cannot be built"));
    if (plan->pty)
        SB_TRY(terminal_open(plan, order));
    os_close(&order->hand_over);
    return error_wrap(restrict_to_view(order->site, plan), SB_ISOLATION, "the command cannot be confined");
}

// Nothing is looked up in a waiting view, so its command still finds the workspace as it is then.
static SB_RESULT await_command(init_order *order, sb_root *root, sb_channel *launcher, sb_message *message)
{
    sb_error error = furnish(order, root, message->body);
    if (error)
        return error_wrap(error, SB_STALE_VIEW, "no view is ready for this run");
    root_remember_masks(root);
    order->waited = true;
    SB_TRY(channel_receive(launcher, &order->site->arena, SB_ALLOWED(view_plan_schema), message));
    return root_check_masks(root, message->body);
}

static SB_RESULT run(init_order *order, sb_root *root, sb_channel *launcher, sb_run_result *result)
{
    sb_arena *arena = &order->site->arena;
    sb_message message;
    SB_TRY(channel_receive(launcher, arena, SB_ALLOWED(view_plan_schema), &message));
    const sb_view_plan *plan = message.body;
    SB_TRY(plan->argv.count ? furnish(order, root, plan) : await_command(order, root, launcher, &message));
    plan = message.body;
    if (chdir(plan->directory) < 0)
        return error_wrap(linux_error("enter", plan->directory), SB_WORKSPACE,
                          "the directory is not in the view");

    sb_view_plan aimed = *plan;
    init_bridge *bridge = NULL;
    if (*plan->bridge.run_id && !order->bridge_clients)
        return error_new(SB_USAGE, "a run with the bridge needs a launcher that was started for it");
    if (*plan->bridge.run_id)
        SB_TRY(bridge_begin(arena, &plan->bridge.limits, &aimed.environment, &bridge));

    // Nothing runs until the journal has the run.
    SB_TRY(channel_receive(launcher, arena, SB_ALLOWED(done_schema), &message));
    umask(order->caller_umask);
    SB_TRY(command_run(arena, &aimed, order->streams, launcher, bridge, result));
    result->notes = leftovers_describe(arena, order->site->home);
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
    sb_run_result result = {0};
    sb_error error = prepare(order, &root);
    error = error ? namespaces_refused(error) : run(order, &root, &launcher, &result);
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
