// steps.exe NAME...: performs some of the self-test's Windows steps, which it would never reach under Wine,
// and prints what each says. It goes beside maintain.exe.
#include "maintain/steps.h"
#include "common/base/text.h"
#include "maintain/probe.h"
#include "maintain/subcommands.h"

static char **names;

static sb_error perform(sb_host *host)
{
    sb_trial trial = {.host = host, .parent = OS_NONE};
    SB_TRY(step_components(&trial));
    SB_TRY(step_sandbox(&trial));
    SB_TRY(trial_write(trial_outside(&trial, "outside"), TRIAL_TEXT));
    for (; *names; names++) {
        for (const test_step *step = machine_steps; step->name; step++) {
            if (!text_equal(step->name, *names))
                continue;
            sb_error error = step->perform(&trial);
            output_line(&host->out, STYLE_PLAIN, "%s: %s", step->name, error ? error->message : "passed");
        }
    }
    return trial_end(&trial);
}

static sb_error settle(sb_host *host)
{
    (void)host;
    return SB_OK;
}

int main(int argc, char **argv)
{
    static const sb_subcommand subcommands[] = {{"perform", perform, "", OPERANDS_NONE, 0, ""}, {0}};
    names = argv + 1;
    return probe_answered(argc, argv) ? 0
                                      : host_main(&(sb_program){"steps", "", subcommands}, settle, 2,
                                                  (char *[]){"steps", "perform", NULL});
}
