#include "launcher/draft/views.h"
#include "launcher/draft/git/copied_root.h"

#include <xxhash.h>

sb_error view_choose(sb_drafter *drafter, open_run *run)
{
    SB_TRY(layer_needs_copy(&drafter->layer, &drafter->site, drafter->cache, &run->needs_copy));
    live_know_mounts(run->live, drafter->layer.readings, drafter->layer.mixed_clocks);
    return SB_OK;
}

static uint64_t edition_of(const open_run *run, copy_base base)
{
    uint64_t edition = base.changes.count ? 0 : live_edition(run->live).exact;
    sb_bytes stand_ins = run->survey.stand_in_block;
    return edition ? XXH3_64bits_withSeed(stand_ins.data, stand_ins.size, edition) | 1 : 0;
}

sb_error view_furnish(sb_drafter *drafter, open_run *run, open_run *spare, copy_base base, sb_view_plan *plan)
{
    plan->copy = "";
    if (!run->needs_copy)
        return SB_OK;
    if (spare) {
        run->copy = spare->copy;
        spare->copy = NULL;
    }
    copy_source source = {&drafter->site, &run->survey, base, edition_of(run, base), drafter->lasting};
    drafter->copies.cache = drafter->cache;
    SB_TRY(copy_fill(&drafter->copies, &source, &run->copy));
    // An edit that nothing reported is not in the copy, and has to conflict.
    run->survey.start = run->copy->start;
    plan->copy = run->copy->path;
    plan->read_only = run->copy->packages;
    plan->hidden = plan->foreign_dirs = (sb_texts){0};
    plan->stand_ins = (sb_bytes){0};
    plan->foreign_files = false;
    if (plan->argv.count)
        copy_lend(run->copy);
    else
        plan->git_root = ""; // so a view that is built ahead never fits a run with a second root
    return *plan->git_root ? copied_root_move_aside(&drafter->site, run) : SB_OK;
}

sb_error view_collect(open_run *run, const sb_run_result *result)
{
    if (!run->copy)
        return SB_OK;
    OS_SCOPED os_dir content = OS_NONE;
    if (run->copy->left_out)
        SB_PUSH(&run->arena, &run->draft.header.info.notes, arena_text(&run->arena, run->copy->left_out));
    SB_TRY(os_open_beneath(run->draft.dir, DRAFT_CONTENT, &content));
    SB_TRY(copied_root_move_back(run->live->site, run));
    SB_TRY(copy_harvest(run->copy, content));
    // Only a launcher that lived to report has seen the last process die.
    if (!result->isolation.view || !*result->isolation.view)
        copy_lend(run->copy);
    return SB_OK;
}

// The next command line may start as soon as it has the reply, and would make a second copy.
void view_let_go(sb_drafter *drafter, open_run *run)
{
    if (!drafter->lasting)
        copy_release(&drafter->copies, &run->copy);
}
