#include "launcher/run/windows/launch.h"

#include "common/os/names.h"
#include "common/paths/path.h"
#include "launcher/run/bridge_environment.h"
#include "launcher/run/windows/private.h"
#include "launcher/run/windows/process.h"
#include "launcher/run/windows/variables.h"
#include "launcher/windows/environment.h"

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

static SB_RESULT refuse_what_windows_lacks(const sb_view_plan *plan)
{
    if (plan->network.wanted)
        return error_new(SB_POLICY, "a run on Windows cannot be given a network");
    if (plan->devices.count)
        return error_remedy(error_new(SB_POLICY, "a run on Windows cannot be given devices"),
                            "Take `devices` out of the policy.");
    return *plan->copy ? SB_OK : error_new(SB_USAGE, "the plan has no copy of the workspace");
}

static SB_RESULT add_bridge(sb_arena *arena, const sb_view_plan *plan, os_dir scratch, sb_launch *launch)
{
    const SECURITY_CAPABILITIES *container = launch->confinement.capabilities;
    if (!launch->bridge_clients)
        return error_new(SB_USAGE, "a run with the bridge needs a launcher that was started for it");
    SB_TRY(private_add_tools(scratch, os_path_from_user(arena, launch->bridge_clients), PRIVATE_CLIENTS));
    return bridge_begin(&plan->bridge.limits, container ? container->AppContainerSid : NULL, &launch->bridge);
}

static sb_texts variables_of(sb_arena *arena, const sb_view_plan *plan, const sb_launch *launch)
{
    sb_texts variables = variables_build(arena, &launch->confinement, plan);
    const char *clients =
        variables_spell(arena, path_join(arena, launch->confinement.scratch, PRIVATE_CLIENTS));
    return launch->bridge ? bridge_environment(arena, variables, clients, bridge_address(launch->bridge), ';')
                          : variables;
}

sb_error launch_prepare(sb_arena *arena, const sb_site *site, const sb_view_plan *plan, sb_launch *launch)
{
    OS_SCOPED os_dir scratch = OS_NONE;
    sb_confinement *confinement = &launch->confinement;
    const char *path = arena_format(arena, "%s/" AREA_DRAFTS "/%s/%s/" DRAFT_SCRATCH, site->state_path,
                                    plan->workspace_id, plan->draft);
    SB_TRY(refuse_what_windows_lacks(plan));
    SB_TRY(os_open_root(path, &scratch));
    SB_TRY(private_begin(scratch));
    SB_TRY(job_create(plan, &launch->job));
    SB_TRY(confinement_open(arena, site, plan, path, confinement));
    SB_PUSH(arena, &confinement->aliases, (path_alias){site->workspace_path, confinement->view});
    SB_TRY(private_fill(scratch, plan, confinement->profile));
    return plan->bridge.run_id && *plan->bridge.run_id ? add_bridge(arena, plan, scratch, launch) : SB_OK;
}

static SB_RESULT refuse(sb_arena *arena, const sb_view_plan *plan, uint64_t exit_code, const char *reason,
                        sb_run_result *result)
{
    result->exit_code = exit_code;
    result->problem = arena_format(arena, "%.1024s: %.2048s", plan->argv.items[0], reason);
    return SB_OK;
}

static const char *find_program(sb_arena *arena, const sb_view_plan *plan, const sb_confinement *confinement,
                                const process_order *order)
{
    const char *name = os_path_from_user(arena, plan->argv.items[0]);
    if (path_is_absolute(name))
        name = variables_translate(arena, confinement, site_resolve(arena, name));
    return command_find(arena, name, order->directory, order->variables);
}

sb_error launch_start(sb_arena *arena, const sb_view_plan *plan, const command_streams *streams,
                      sb_launch *launch, sb_run_result *result)
{
    const sb_confinement *confinement = &launch->confinement;
    process_order order = {.directory = variables_translate(arena, confinement, plan->directory),
                           .variables = variables_of(arena, plan, launch),
                           .console = streams->console,
                           .streams = {streams->inside[0], streams->inside[1], streams->inside[2]}};
    os_status directory;
    SB_TRY(os_status_at(OS_NONE,
                        path_join(arena, plan->copy, path_below(confinement->view, order.directory) ?: ""),
                        &directory));
    if (directory.kind != OS_DIRECTORY)
        return error_new(SB_WORKSPACE, "the directory %s is not in the view", plan->directory);
    if (!(launch->program = find_program(arena, plan, confinement, &order)))
        return refuse(arena, plan, NOT_FOUND, "command not found", result);
    sb_error refusal = command_compose(arena, launch->program, plan->argv,
                                       environment_find(order.variables, "ComSpec"), &order.command);
    if (!refusal)
        SB_TRY(process_start(&order, confinement, &launch->job, &launch->process, &refusal));
    return refusal ? refuse(arena, plan, CANNOT_EXECUTE, refusal->message, result) : SB_OK;
}

sb_error launch_end(sb_arena *arena, sb_launch *launch, sb_run_result *result)
{
    windows_close(&launch->process);
    sb_error error = job_end(&launch->job);
    if (launch->job.port)
        job_take_reports(&launch->job);
    job_close(&launch->job);
    if (launch->bridge)
        result->denial = bridge_end(launch->bridge);
    SB_EACH(note, launch->confinement.notes)
        SB_PUSH(arena, &result->notes, *note);
    sb_error leftover = lease_end(&launch->confinement.lease);
    if (leftover)
        SB_PUSH(arena, &result->notes,
                arena_format(arena, "%.2048s; `ysb maintain cleanup` tries again", leftover->message));
    return error;
}
