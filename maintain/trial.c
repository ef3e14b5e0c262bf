#include "maintain/trial.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/site.h"
#include "common/store/tree.h"
#include "maintain/machine.h"
#include "maintain/probe.h"

// Only a hang reaches it.
enum { PATIENCE_MS = 20000 };
enum { TERMINAL_SIZE = 40 };

static SB_RESULT make_places(sb_trial *trial, const char *temporary)
{
    sb_host *host = trial->host;
    const char *name = arena_format(&host->arena, "ysb-self-test-%s", id_new(&host->arena));
    SB_TRY(os_open_root(temporary, &trial->parent));
    SB_TRY(os_make_dir(trial->parent, name));
    trial->root = path_join(&host->arena, temporary, name);
    host->workspace = trial_outside(trial, "workspace");
    host->state_root = trial_outside(trial, "state");
    host->home = trial_outside(trial, "home");
    SB_TRY(os_set_mode_at(trial->parent, name, 0700));
    SB_TRY(os_make_private_root(host->workspace));
    return os_make_private_root(host->home);
}

sb_error trial_begin(sb_trial *trial)
{
    sb_arena *arena = &trial->host->arena;
    SB_TRY(os_own_path(arena, &trial->probe));
    return error_remedy(make_places(trial, site_resolve(arena, machine_temporary_directory())),
                        "Set TMPDIR to a directory that you can write.");
}

sb_error trial_end(sb_trial *trial)
{
    OS_SCOPED os_dir parent = os_take(&trial->parent);
    return trial->root ? tree_remove(parent, path_name(trial->root)) : SB_OK;
}

const char *trial_outside(const sb_trial *trial, const char *name)
{
    return path_join(&trial->host->arena, trial->root, name);
}

const char *trial_inside(const sb_trial *trial, const char *name)
{
    return path_join(&trial->host->arena, trial->host->workspace, name);
}

sb_error trial_write(const char *path, const char *text)
{
    OS_SCOPED os_handle file = OS_NONE;
    SB_TRY(os_open_output(path, &file));
    return os_send(file, bytes_of(text));
}

bool trial_holds(const char *path, const char *text)
{
    SB_SCOPED_BUFFER content = {0};
    return !os_slurp(path, SB_KIB, &content) && text_equal(buffer_text(&content), text);
}

sb_error trial_require(bool kept, const char *otherwise)
{
    if (kept)
        return SB_OK;
    return error_remedy(error_new(SB_ISOLATION, "%s", otherwise),
                        "Run nothing untrusted here. Install YCode Sandbox again; if this stays, report it "
                        "with your system's version and file system.");
}

static SB_RESULT read_answer(os_handle output, uint8_t *answer)
{
    size_t got;
    *answer = 0;
    return os_receive(output, answer, 1, &got);
}

sb_error trial_control(sb_trial *trial, const char *action, const char *operand)
{
    const sb_component *maintain;
    OS_SCOPED os_handle output = OS_NONE;
    OS_SCOPED os_handle its_end = OS_NONE;
    os_process process;
    uint8_t answer;
    SB_TRY(installation_find(&trial->host->installation, "maintain", &maintain));
    SB_TRY(os_pipe(&output, &its_end));
    SB_TRY(os_spawn(maintain->file, (const char *[]){"maintain", PROBE_OPTION, action, operand, NULL},
                    (os_handle[]){OS_NONE, its_end}, 2, &process));
    os_close(&its_end);
    os_reap(&trial->host->arena, process);
    SB_TRY(read_answer(output, &answer));
    if (answer == PROBE_SUCCEEDED)
        return SB_OK;
    return error_remedy(error_new(SB_IO, "the probe cannot %s %s even outside a sandbox", action, operand),
                        "Check that TMPDIR is writable and that the loopback interface is up.");
}

static void add_given(sb_arena *arena, sb_texts *list, const char *text)
{
    if (text)
        SB_PUSH(arena, list, text);
}

static sb_plan_view describe(const sb_trial *trial, const trial_run *run)
{
    sb_arena *arena = &trial->host->arena;
    sb_plan_view request = {.directory = trial->host->workspace,
                            .timeout_ms = run->timeout_ms ? run->timeout_ms : PATIENCE_MS,
                            .pty = run->pty};
    if (run->policy)
        request.policy = (sb_policy_source){"the self-test's policy", bytes_of(run->policy)};
    if (run->pty)
        request.rows = request.columns = TERMINAL_SIZE;
    const char *words[] = {trial->probe, PROBE_OPTION, run->action, run->operands[0], run->operands[1]};
    for (size_t i = 0; i < SB_COUNT(words); i++)
        add_given(arena, &request.argv, words[i]);
    add_given(arena, &request.allow_read, trial->probe);
    add_given(arena, &request.allow_read, run->exposed);
    add_given(arena, &request.caller_environment, run->variable);
    add_given(arena, &request.environment, run->passed);
    return request;
}

// The probe's input is at its end from the start, and all that it prints comes to us.
static SB_RESULT start_roles(sb_trial *trial, trial_run *run)
{
    OS_SCOPED os_handle input = OS_NONE;
    OS_SCOPED os_handle unused = OS_NONE;
    OS_SCOPED os_handle output = OS_NONE;
    run->output = OS_NONE;
    SB_TRY(group_open(trial->host, trial->host->workspace, &run->group));
    SB_TRY(os_pipe(&input, &unused));
    SB_TRY(os_pipe(&run->output, &output));
    run->group.command_streams[0] = input;
    run->group.command_streams[1] = run->group.command_streams[2] = output;
    SB_TRY(group_add(&run->group, ROLE_LAUNCHER));
    SB_TRY(group_add(&run->group, ROLE_DRAFTER));
    return group_add(&run->group, ROLE_JOURNALD);
}

sb_error trial_launch(sb_trial *trial, trial_run *run)
{
    sb_plan_view request = describe(trial, run);
    sb_view_plan view;
    SB_TRY(start_roles(trial, run));
    SB_TRY(group_request(&run->group, ROLE_DRAFTER, SB_MESSAGE(&request)));
    SB_TRY(group_expect(&run->group, ROLE_DRAFTER, view_plan_schema, &view));
    run->id = view.run_id;
    if (view.network.wanted)
        SB_TRY(
            group_start_egress(&run->group, &(sb_open_network){{view.run_id}, view.network}, &run->network));
    SB_TRY(group_request(&run->group, ROLE_LAUNCHER, SB_MESSAGE(&view)));
    // The launcher passes all output on before it replies.
    int ready;
    os_handle watched[] = {run->output, run->group.members[ROLE_LAUNCHER].channel.input};
    SB_TRY(os_wait_readable(watched, SB_COUNT(watched), OS_FOREVER, &ready));
    SB_TRY(os_wait_readable(&run->output, 1, 0, &ready));
    return ready < 0 ? SB_OK : read_answer(run->output, &run->answer);
}

static sb_error take_draft(void *context, sb_message item)
{
    trial_run *run = context;
    sb_arena *arena = &run->group.host->arena;
    const sb_draft_info *draft = SB_AS(draft_info, item);
    if (draft)
        run->draft = (sb_draft_info){.id = arena_text(arena, draft->id),
                                     .revision = arena_text(arena, draft->revision),
                                     .changes = draft->changes};
    return SB_OK;
}

sb_error trial_finish(trial_run *run)
{
    SB_TRY(group_expect(&run->group, ROLE_LAUNCHER, run_result_schema, &run->result));
    return group_each(&run->group, ROLE_DRAFTER, SB_MESSAGE(&(sb_seal_draft){run->result}),
                      SB_ALLOWED(denial_schema, draft_info_schema, change_info_schema), take_draft, run);
}

sb_error trial_perform(sb_trial *trial, trial_run *run)
{
    SB_TRY(trial_launch(trial, run));
    SB_TRY(trial_finish(run));
    trial_run_release(run);
    if (!run->result.exit_code && (run->answer == PROBE_SUCCEEDED || run->answer == PROBE_FAILED))
        return SB_OK;
    return error_remedy(error_new(SB_ISOLATION, "the probe gave no answer, and exit code %d%s%s",
                                  (int)run->result.exit_code, *run->result.problem ? ": " : "",
                                  run->result.problem),
                        "Check that `ysb run -- true` works, and that the machine is not overloaded.");
}

sb_error trial_expect(sb_trial *trial, trial_run order, uint8_t answer, const char *otherwise)
{
    SCOPED_RUN run = order;
    SB_TRY(trial_perform(trial, &run));
    return trial_require(run.answer == answer, otherwise);
}

sb_error trial_expect_only_outside(sb_trial *trial, const char *action, const char *operand,
                                   const char *otherwise)
{
    SB_TRY(trial_control(trial, action, operand));
    return trial_expect(trial, (trial_run){action, {operand}}, PROBE_FAILED, otherwise);
}

void trial_run_release(trial_run *run)
{
    if (!run->group.host)
        return;
    os_close(&run->output);
    group_stop(&run->group);
    group_stop(&run->network);
}
