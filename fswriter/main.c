// fswriter: applies, undoes, recovers and expires transactions. No other role writes the workspace.
#include "common/base/version.h"
#include "common/git/second_root.h"
#include "common/os/bulk.h"
#include "common/os/confine.h"
#include "common/os/system.h"
#include "common/store/tree.h"
#include "fswriter/requests.h"

static const sb_route routes[] = {
    {commit_draft_schema, request_commit},
    {undo_schema, request_undo},
    {redo_schema, request_redo},
    {recover_schema, request_recover},
    {list_operations_schema, request_list_operations},
    {verify_schema, request_verify},
    {clean_up_schema, request_clean_up},
    {0},
};

static SB_RESULT set_up(int argc, char **argv, sb_writer *writer)
{
    os_prepare_role(STREAM_TO_JOURNAL + 1);
    os_boot_id();
    os_bulk_prepare();
    tree_cross_mounts();
    SB_TRY(site_refuse_inside_sandbox());
    SB_TRY(site_open(argc, argv, &writer->site));
    SB_TRY(site_area(&writer->site, AREA_DRAFTS, &writer->drafts));
    SB_TRY(site_area(&writer->site, AREA_TRANSACTIONS, &writer->transactions));
    os_close(&writer->site.state);
    git_root_join(&writer->site);
    os_grant grants[] = {{writer->site.workspace, true},
                         {writer->site.git_root.dir, true},
                         {writer->drafts, true},
                         {writer->transactions, true}};
    return os_confine(OS_ROLE_FSWRITER, grants, SB_COUNT(grants));
}

int main(int argc, char **argv)
{
    if (version_answered("fswriter", argc, argv))
        return 0;
    sb_writer writer = {.journal = serve_journal_channel()};
    sb_channel host = serve_host_channel();
    return serve(&host, routes, &writer, set_up(argc, argv, &writer));
}
