// launcher: turns a view plan into one supervised run.
#include "common/base/version.h"
#include "common/os/confine.h"
#include "launcher/run/run.h"

static const sb_route routes[] = {
    {view_plan_schema, run_serve},
    {cancel_run_schema, run_ignore_late},
    {resize_run_schema, run_ignore_late},
    {0},
};

static SB_RESULT set_up(int argc, char **argv, sb_launcher *launcher)
{
    uint32_t caller_umask = os_prepare_role(STREAM_COMMAND + 3);
    SB_TRY(site_open_workspace(argc, argv, &launcher->site));
    SB_TRY(sandbox_begin(&launcher->site, caller_umask, &launcher->sandbox));
    SB_TRY(site_area(&launcher->site, AREA_DRAFTS, &launcher->drafts));
    os_close(&launcher->site.workspace);
    os_close(&launcher->site.state);
    os_grant grants[] = {{launcher->drafts, false}, sandbox_grant(launcher->sandbox)};
    return os_confine(OS_ROLE_LAUNCHER, grants, SB_COUNT(grants));
}

int main(int argc, char **argv)
{
    if (version_answered("launcher", argc, argv))
        return 0;
    sb_launcher launcher = {.journal = serve_journal_channel()};
    sb_channel host = serve_host_channel();
    int code = serve(&host, routes, &launcher, set_up(argc, argv, &launcher));
    if (launcher.sandbox)
        sandbox_end(launcher.sandbox);
    return code;
}
