#include "maintain/linux/egress_step.h"

#include "maintain/machine.h"
#include "maintain/probe.h"

enum { PATIENCE_MS = 20000 };

sb_error step_egress(sb_trial *trial)
{
    sb_arena *arena = &trial->host->arena;
    OS_SCOPED os_handle listed = OS_NONE;
    OS_SCOPED os_handle other = OS_NONE;
    unsigned listed_port, other_port;
    int ready;
    SB_TRY(machine_listen(&listed, &listed_port));
    SB_TRY(machine_listen(&other, &other_port));
    const char *policy =
        arena_format(arena, "{\"network\": {\"allowedDomains\": [\"127.0.0.1:%u\"]}}", listed_port);
    SB_TRY(trial_expect(trial,
                        (trial_run){"connect", {arena_format(arena, "%u", other_port)}, .policy = policy},
                        PROBE_FAILED, "a run reached a port that its policy does not list"));

    SCOPED_RUN run = {"connect", {arena_format(arena, "%u", listed_port)}, .policy = policy};
    SB_TRY(trial_launch(trial, &run));
    SB_TRY(os_wait_readable(&listed, 1, run.answer == PROBE_SUCCEEDED ? PATIENCE_MS : 0, &ready));
    SB_TRY(trial_finish(&run));
    return ready == 0 ? SB_OK
                      : error_remedy(error_new(SB_IO, "a run could not reach a port that its policy lists"),
                                     "Check that no firewall blocks connections on the loopback interface.");
}
