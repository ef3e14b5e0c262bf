// The host's part in a run with the read bridge: it passes the plan on, and collects what was refused.
#include "host/cli/run.h"

sb_error run_open_bridge(sb_run *run, const sb_view_plan *view)
{
    return group_each(&run->group, ROLE_BRIDGE, SB_MESSAGE(&view->bridge), (const sb_schema_getter[]){NULL},
                      NULL, NULL);
}

// If the reader has gone, the launcher has said so.
void run_close_bridge(sb_run *run)
{
    sb_arena *arena = &run->host->arena;
    sb_message item;
    if (group_request(&run->group, ROLE_BRIDGE, SB_MESSAGE(&(sb_revoke_bridge){})))
        return;
    while (!group_next(&run->group, ROLE_BRIDGE, arena, SB_ALLOWED(denial_schema), &item) && item.schema)
        SB_PUSH(arena, &run->denials, *(const sb_denial *)item.body);
    group_dismiss(&run->group, ROLE_BRIDGE);
}
