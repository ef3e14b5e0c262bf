#include "launcher/draft/spares.h"

#include "common/store/tree.h"

open_run *spare_claim(const sb_drafter *drafter, const sb_plan_view *request)
{
    open_run *spare = request->spare ? run_find(drafter, request->spare) : NULL;
    if (!spare || spare->stage != (request->ahead ? STAGE_FINISHED : STAGE_AHEAD))
        return NULL;
    spare->over = true;
    return spare;
}

static void remove_cache_writes(os_dir draft)
{
    OS_SCOPED os_dir scratch = OS_NONE;
    if (!os_open_beneath(draft, DRAFT_SCRATCH, &scratch))
        sb_ignore(tree_remove(scratch, DRAFT_CACHES));
}

// A command may have looked up a file that was only passing. Between commands nobody has.
static bool remembers_rightly(const open_run *spare, workspace_edition now)
{
    return spare->stage == STAGE_FINISHED ? spare->edition.exact == now.exact
                                          : !spare->edition.net || spare->edition.net == now.net;
}

bool spare_take_over(open_run *run, open_run *spare)
{
    workspace_edition edition = live_edition(run->live);
    if (!spare || !bytes_equal(run->view, spare->view) || !remembers_rightly(spare, edition))
        return false;
    run->edition = edition;
    run->draft.id = run->draft.header.info.id = arena_text(&run->arena, spare->draft.id);
    run->draft.shelf = os_take(&spare->draft.shelf);
    run->draft.dir = os_take(&spare->draft.dir);
    run->guard.vouched = os_take(&spare->guard.vouched);
    if (spare->stage == STAGE_AHEAD)
        run->draft.header.info.run_id = arena_text(&run->arena, spare->draft.header.info.run_id);
    else
        remove_cache_writes(run->draft.dir);
    return true;
}

// Whatever a command changes in an overlay, the root of the top layer changes too.
bool spare_can_remain(const open_run *run)
{
    os_status content;
    return run->edition.exact && run->guard.vouched != OS_NONE &&
           !os_status_of(run->guard.vouched, &content) && content.ctime < run->survey.start;
}
