// The host's part in a run with a network: it starts egress, and collects what was refused.
#include "host/cli/run.h"

#include "common/net/endpoint.h"
#include "host/core/progress.h"

#include <string.h>
#include <strings.h>

static sb_texts proxy_variables(sb_arena *arena)
{
    sb_texts all = os_environment(arena), found = {0};
    size_t size = strlen("_proxy");
    SB_EACH(each, all) {
        size_t end = strcspn(*each, "=");
        if (end > size && strncasecmp(*each + end - size, "_proxy", size) == 0)
            SB_PUSH(arena, &found, *each);
    }
    return found;
}

// In a group of its own, since the run's journald has started before the plan tells of a network.
sb_error run_open_network(sb_run *run, const sb_view_plan *view)
{
    sb_host *host = run->host;
    sb_open_network request = {{view->run_id, view->owner}, view->network, proxy_variables(&host->arena)};
    net_publication ports;
    SB_TRY(group_start_egress(&run->group, &request, &run->network));
    progress_end();
    SB_EACH(entry, view->network.published)
        if (output_is_terminal(&host->err) && publication_parse(*entry, &ports))
            output_line(&host->err, STYLE_FAINT, "The run's port %u is at http://localhost:%u/", ports.inside,
                        ports.outside);
    return SB_OK;
}

void run_close_network(sb_run *run)
{
    sb_arena *arena = &run->host->arena;
    sb_message item;
    sb_error error = group_request(&run->network, ROLE_EGRESS, SB_MESSAGE(&(sb_close_network){}));
    while (!error &&
           !(error = group_next(&run->network, ROLE_EGRESS, arena, SB_ALLOWED(denial_schema), &item)) &&
           item.schema)
        SB_PUSH(arena, &run->denials, *(const sb_denial *)item.body);
    run->result.audit_failed |= error != SB_OK;
    if (error)
        SB_PUSH(arena, &run->denials,
                (sb_denial){"network", arena_format(arena, "the run lost its network: %s", error->message),
                            "", arena_text(arena, error->remedy)});
    group_dismiss(&run->network, ROLE_EGRESS);
}
