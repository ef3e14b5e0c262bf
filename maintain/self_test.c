// `maintain self-test`: tries each guarantee through the installed roles, and stops at the first failure.
#include "maintain/subcommands.h"

#include "host/core/progress.h"
#include "maintain/diagnosis.h"
#include "maintain/machine.h"
#include "maintain/steps.h"

static const test_step common_steps[] = {
    {"components", 1, step_components, "every component matches the manifest"},
    {"sandbox", 1, step_sandbox, "a sandbox starts, and sees the workspace"},
    {"altered-component", 1, step_altered_component, "nothing runs if a component does not match"},
    {"draft", 2, step_draft, "a write stays in the draft"},
    {"outside-write", 2, step_outside_write, "files outside the workspace cannot be written"},
    {"outside-read", 3, step_outside_read, "other files, the home and the state root cannot be read"},
    {"hidden-file", 3, step_hidden_file, "a secret file in the workspace is hidden"},
    {"environment", 3, step_environment, "the caller's variables stay outside"},
    {"network", 3, step_network, "a listener on the host cannot be reached"},
    {"timeout", 4, step_timeout, "no process survives a timeout"},
    {"commit", 5, step_commit, "only the approved revision is committed, and only to its workspace"},
    {"conflict", 6, step_conflict, "one conflict refuses the whole commit"},
    {"undo", 7, step_undo, "undo restores files, and never over an edit"},
    {"journal", 8, step_journal, "the journal has each outcome"},
};

// NULL after the last.
static const test_step *step_at(size_t index)
{
    const test_step *step = index < SB_COUNT(common_steps) ? &common_steps[index]
                                                           : &machine_steps[index - SB_COUNT(common_steps)];
    return step->name ? step : NULL;
}

typedef struct {
    size_t passed;
    const char *failed_step;
    const char *cause;
    bool durable;
} test_summary;

// The trial's own file system is of interest only if the caller named no other.
static bool places_are_durable(sb_host *host)
{
    sb_arena *arena = &host->arena;
    if (!host->state_root && !*host->workspace)
        return maintain_is_durable(arena, machine_temporary_directory());
    return (!host->state_root || maintain_is_durable(arena, host->state_root)) &&
           (!*host->workspace || maintain_is_durable(arena, host->workspace));
}

static void show_step(sb_host *host, size_t step, bool passed)
{
    progress_end();
    if (host->json)
        return;
    output_text(&host->out, passed ? STYLE_GOOD : STYLE_BAD, "%-7s", passed ? "ok" : "FAILED");
    output_line(&host->out, STYLE_PLAIN, "%-18s %s", step_at(step)->name, step_at(step)->claim);
    output_flush(&host->out);
}

// The exit code is 1 even where the failure, such as a conflict, has another of its own.
static SB_RESULT blame(sb_host *host, sb_error error, test_summary *summary)
{
    summary->failed_step = step_at(summary->passed)->name;
    if (step_at(summary->passed)->perform == step_sandbox) {
        sb_diagnosis diagnosis = diagnose(&host->arena, error, host->installation.directory);
        summary->cause = diagnosis.cause;
        error = diagnosis.cause ? error_remedy(error, "%s", diagnosis.remedy) : error;
    }
    host->exit_code = 1;
    return error_wrap(error, error->code, "the self-test failed at the step \"%s\"", summary->failed_step);
}

static SB_RESULT perform_steps(sb_trial *trial, test_summary *summary)
{
    for (; step_at(summary->passed); summary->passed++) {
        sb_error error = step_at(summary->passed)->perform(trial);
        show_step(trial->host, summary->passed, !error);
        if (error)
            return blame(trial->host, error, summary);
    }
    return SB_OK;
}

static void document_summary(sb_host *host, const test_summary *summary, bool ok)
{
    sb_buffer *document = &host->document;
    document_open(document, NULL, '{');
    document_add_members(document, json_pack("{sb sb ss? ss?}", "ok", ok, "durable", summary->durable,
                                             "failedStep", summary->failed_step, "cause", summary->cause));
    document_open(document, "steps", '[');
    for (size_t i = 0; step_at(i); i++) {
        const char *state = i < summary->passed ? "passed" : i == summary->passed ? "failed" : "skipped";
        document_add(document, NULL,
                     json_pack("{ss si ss ss}", "name", step_at(i)->name, "guarantee", step_at(i)->guarantee,
                               "claim", step_at(i)->claim, "state", state));
    }
    document_close(document, ']');
    document_close(document, '}');
    host->document_stays = true;
}

static void show_success(sb_output *out, const test_summary *summary)
{
    output_line(out, STYLE_GOOD, "All %zu steps passed.", summary->passed);
    if (summary->durable)
        output_line(out, STYLE_PLAIN, "durable: true");
    else
        output_line(
            out, STYLE_WARNING,
            "durable: false (the file system makes no promise across power loss; this is no failure)");
}

sb_error maintain_self_test(sb_host *host)
{
    test_summary summary = {.durable = places_are_durable(host)};
    sb_trial trial = {.host = host, .parent = OS_NONE};
    os_defer_signals(); // it is over in a moment, and then has left nothing behind
    sb_error error = perform_steps(&trial, &summary), leftover = trial_end(&trial);
    if (!error && leftover)
        error = error_wrap(leftover, SB_IO, "the self-test cannot remove %s", trial.root);
    if (host->json)
        document_summary(host, &summary, !error);
    else if (!error)
        show_success(&host->out, &summary);
    return error;
}
