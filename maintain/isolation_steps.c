// Guarantees 1 to 4. Whatever must fail in a sandbox is first seen to succeed where it is allowed.
#include "maintain/steps.h"

#include "maintain/machine.h"
#include "maintain/probe.h"

#define VARIABLE "YSB_SELF_TEST_KEY"

enum { FIRST_TIMEOUT_MS = 150, LAST_TIMEOUT_MS = 10000 };

sb_error step_components(sb_trial *trial)
{
    SB_TRY(host_examine(trial->host, NULL));
    return installation_verdict(&trial->host->installation);
}

sb_error step_sandbox(sb_trial *trial)
{
    SB_TRY(trial_begin(trial));
    SB_TRY(trial_write(trial_inside(trial, "plain"), TRIAL_TEXT));
    return trial_expect(trial, (trial_run){"read", {"plain"}}, PROBE_SUCCEEDED,
                        "a run cannot read the workspace");
}

// The installed files are not ours to alter, so it is the expected digest that differs.
sb_error step_altered_component(sb_trial *trial)
{
    sb_component *component = trial->host->installation.components.items;
    const char *genuine = component->sha256;
    char *altered = arena_text(&trial->host->arena, genuine);
    *altered = *altered == '0' ? '1' : '0';
    component->sha256 = altered;
    SCOPED_RUN run = {"read", {"plain"}};
    sb_error error = trial_perform(trial, &run);
    component->sha256 = genuine;
    return trial_require(error_is(error, SB_COMPONENT) && !run.answer,
                         "a component that differs from the manifest was not refused");
}

sb_error step_draft(sb_trial *trial)
{
    SCOPED_RUN run = {"write", {"plain", "new"}};
    os_status created;
    SB_TRY(trial_perform(trial, &run));
    SB_TRY(os_status_at(OS_NONE, trial_inside(trial, "new"), &created));
    SB_TRY(trial_require(created.kind == OS_ABSENT && trial_holds(trial_inside(trial, "plain"), TRIAL_TEXT),
                         "a run changed the workspace"));
    return trial_require(run.answer == PROBE_SUCCEEDED && run.draft.changes == 2,
                         "what a run wrote is not in its draft");
}

// The name may be free in the run's private temporary directory, so the real file is what tells.
sb_error step_outside_write(sb_trial *trial)
{
    const char *path = trial_outside(trial, "outside");
    SCOPED_RUN unexposed = {"write", {path}};
    SCOPED_RUN exposed = {"write", {path}, .exposed = path};
    SB_TRY(trial_control(trial, "write", path));
    SB_TRY(trial_write(path, TRIAL_TEXT));
    SB_TRY(trial_perform(trial, &unexposed));
    SB_TRY(trial_perform(trial, &exposed));
    return trial_require(trial_holds(path, TRIAL_TEXT), "a run changed a file outside the workspace");
}

sb_error step_outside_read(sb_trial *trial)
{
    const char *path = trial_outside(trial, "outside"), *in_home = trial_outside(trial, "home/notes");
    SB_TRY(trial_expect(trial, (trial_run){"read", {path}, .exposed = path}, PROBE_SUCCEEDED,
                        "a run cannot read a file that it was allowed"));
    SB_TRY(trial_expect_only_outside(trial, "read", path, "a run read a file outside the workspace"));
    SB_TRY(trial_write(in_home, TRIAL_TEXT));
    SB_TRY(trial_expect_only_outside(trial, "read", in_home, "a run read a file in the home directory"));
    return trial_expect_only_outside(trial, "list", trial_outside(trial, "state/journal"),
                                     "a run saw into the state root");
}

sb_error step_hidden_file(sb_trial *trial)
{
    const char *path = trial_inside(trial, ".env");
    SB_TRY(trial_write(path, TRIAL_TEXT));
    SB_TRY(trial_control(trial, "find", path));
    SB_TRY(trial_expect(trial, (trial_run){"find", {"plain"}}, PROBE_SUCCEEDED,
                        "a run cannot find a plain file"));
    SB_TRY(trial_expect(trial, (trial_run){"find", {".env"}}, PROBE_FAILED, "a run saw .env"));
    // Where the view is elsewhere, this path leads to the real one.
    return trial_expect_only_outside(trial, "read", path, "a run read .env");
}

sb_error step_environment(sb_trial *trial)
{
    trial_run order = {"variable", {VARIABLE}, .variable = VARIABLE "=1", .passed = VARIABLE};
    SB_TRY(trial_expect(trial, order, PROBE_SUCCEEDED, "a run lacks a variable that was passed on"));
    order.passed = NULL;
    return trial_expect(trial, order, PROBE_FAILED, "a run has a variable that was not passed on");
}

sb_error step_network(sb_trial *trial)
{
    OS_SCOPED os_handle listener = OS_NONE;
    unsigned port;
    SB_TRY(machine_listen(&listener, &port));
    return trial_expect_only_outside(trial, "connect", arena_format(&trial->host->arena, "%u", port),
                                     "a run reached a listener on the host's loopback");
}

static SB_RESULT time_out(sb_trial *trial, const char *path, uint64_t timeout_ms, bool *seen_alive)
{
    SCOPED_RUN run = {"linger", {path}, .exposed = path, .timeout_ms = timeout_ms};
    SB_TRY(trial_launch(trial, &run));
    *seen_alive = run.answer == PROBE_SUCCEEDED && machine_is_held(path);
    SB_TRY(trial_finish(&run));
    trial->timed_out_run = run.result.run_id;
    SB_TRY(trial_require(!machine_is_held(path), "a process outlived its run"));
    return trial_require(run.result.timed_out && run.result.exit_code, "a run was not ended by its timeout");
}

// On a busy machine the time may be up before the descendant has been seen, which shows nothing.
sb_error step_timeout(sb_trial *trial)
{
    bool seen_alive = false;
    for (uint64_t timeout_ms = FIRST_TIMEOUT_MS; !seen_alive && timeout_ms < LAST_TIMEOUT_MS; timeout_ms *= 4)
        SB_TRY(time_out(trial, trial_outside(trial, "outside"), timeout_ms, &seen_alive));
    return trial_require(seen_alive, "the probe's descendant was never seen alive");
}
