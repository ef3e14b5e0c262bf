// For the test launcher only, in place of appcontainer.c. It confines nothing, and says so in each result.
#include "launcher/run/windows/confinement.h"

sb_error confinement_check_system(void)
{
    return SB_OK;
}

sb_error confinement_open(sb_arena *arena, const sb_site *site, const sb_view_plan *plan, const char *scratch,
                          sb_confinement *confinement)
{
    OS_SCOPED os_dir state = OS_NONE;
    confinement->isolation.network = "host";
    confinement->profile = "none";
    confinement->view = plan->copy;
    confinement->scratch = scratch;
    SB_PUSH(arena, &confinement->places, plan->copy);
    SB_PUSH(arena, &confinement->places, scratch);
    SB_TRY(os_open_root(site->state_path, &state));
    SB_TRY(lease_begin(state, plan->run_id, &confinement->lease));
    return lease_add(&confinement->lease, (sb_lease_item){LEASED_PROFILE, confinement->profile});
}

sb_error confinement_check(const sb_confinement *confinement, HANDLE process, const sb_job *job)
{
    (void)confinement, (void)process, (void)job;
    return SB_OK;
}
