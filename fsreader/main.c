// fsreader: answers reads of the workspace and of drafts.
#include "common/base/text.h"
#include "common/base/version.h"
#include "common/git/includes.h"
#include "common/git/second_root.h"
#include "common/os/confine.h"
#include "common/os/system.h"
#include "common/store/tree.h"
#include "common/wire/bridge.h"
#include "fsreader/bridge/bridge.h"
#include "fsreader/diff.h"
#include "fsreader/review.h"
#include "fsreader/tools.h"

static const sb_route routes[] = {
    {show_diff_schema, diff_show},        {list_hunks_schema, review_list_hunks},
    {read_side_schema, review_read_side}, {identify_workspace_schema, tools_identify},
    {read_file_schema, tools_read_file},  {stat_path_schema, tools_stat},
    {list_directory_schema, tools_list},  {0},
};

static SB_RESULT set_up(int argc, char **argv, sb_reader *reader)
{
    os_prepare_role(STREAM_FROM_JOURNAL);
    os_boot_id();
    SB_TRY(site_refuse_inside_sandbox());
    SB_TRY(site_open_workspace(argc, argv, &reader->site));
    SB_TRY(site_area(&reader->site, AREA_DRAFTS, &reader->drafts));
    os_close(&reader->site.state);
    git_root_join(&reader->site);
    tree_graft(reader->site.workspace, OS_NONE);
    git_includes_of_caller(&reader->site);
    os_grant grants[] = {
        {reader->site.workspace, false}, {reader->site.git_root.dir, false}, {reader->drafts, false}};
    return os_confine(OS_ROLE_FSREADER, grants, SB_COUNT(grants));
}

int main(int argc, char **argv)
{
    if (version_answered("fsreader", argc, argv))
        return 0;
    tree_cross_mounts();
    if (argc > 1 && text_equal(argv[argc - 1], BRIDGE_ARGUMENT))
        return bridge_main(argc - 1, argv);
    sb_reader reader = {0};
    sb_channel host = serve_host_channel();
    return serve(&host, routes, &reader, set_up(argc, argv, &reader));
}
