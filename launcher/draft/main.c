// drafter: surveys the workspace, plans views, and seals and keeps drafts.
#include "common/base/version.h"
#include "common/git/includes.h"
#include "common/git/second_root.h"
#include "common/os/bulk.h"
#include "common/os/confine.h"
#include "common/os/system.h"
#include "common/store/tree.h"
#include "launcher/draft/check_policy.h"
#include "launcher/draft/drafter.h"
#include "launcher/draft/named/revise.h"

static const sb_route routes[] = {
    {plan_view_schema, drafter_plan_view},       {seal_draft_schema, drafter_seal},
    {keep_draft_schema, drafter_keep},           {list_drafts_schema, drafter_list_drafts},
    {list_changes_schema, drafter_list_changes}, {discard_draft_schema, drafter_discard},
    {explain_path_schema, drafter_explain},      {check_policy_schema, drafter_check_policy},
    {abandon_run_schema, drafter_abandon},       {begin_write_schema, drafter_begin_write},
    {write_piece_schema, drafter_write_piece},   {list_checkpoints_schema, drafter_list_checkpoints},
    {rewind_draft_schema, drafter_rewind},       {drop_paths_schema, drafter_drop},
    {merge_draft_schema, drafter_merge},         {0},
};

static sb_drafter drafter = {.drafts = OS_NONE, .cache = OS_NONE};

static SB_RESULT set_up(int argc, char **argv)
{
    drafter.caller_umask = os_prepare_role(STREAM_FROM_JOURNAL);
    os_boot_id();
    os_bulk_prepare();
    SB_TRY(site_open_workspace(argc, argv, &drafter.site));
    SB_TRY(site_area(&drafter.site, AREA_DRAFTS, &drafter.drafts));
    SB_TRY(site_area(&drafter.site, AREA_CACHE, &drafter.cache));
    os_close(&drafter.site.state);
    drafter.layer = layer_examine(drafter.drafts);
    tree_cross_mounts();
    git_root_join(&drafter.site);
    git_includes_of_caller(&drafter.site);
    drafter.git = git_config_of_caller(&drafter.site);
    os_grant grants[] = {{drafter.site.workspace, false},
                         {drafter.site.git_root.dir, false},
                         {drafter.drafts, true},
                         {drafter.cache, true}};
    return os_confine(OS_ROLE_DRAFTER, grants, SB_COUNT(grants));
}

static void while_idle(sb_channel *host)
{
    drafter_tidy(&drafter, false);
    guard_attend(&drafter, host->input);
}

// The kernel takes milliseconds to retire a watch. The host need not wait for that, so the replies end
// once all else has been let go, and the watches go with the process.
static void leave(sb_channel *host)
{
    for (sb_live *live = drafter.lives; live; live = live->next)
        live->watch = OS_NONE;
    drafter_tidy(&drafter, true);
    os_close(&drafter.site.workspace);
    os_close(&drafter.site.git_root.dir);
    os_close(&drafter.drafts);
    os_close(&drafter.cache);
    channel_close(host);
}

int main(int argc, char **argv)
{
    if (version_answered("drafter", argc, argv))
        return 0;
    sb_channel host = serve_host_channel();
    host.waiting = while_idle;
    int code = serve(&host, routes, &drafter, set_up(argc, argv));
    leave(&host);
    return code;
}
