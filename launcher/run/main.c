// launcher: turns a view plan into one supervised run. With `repeat`, one after another.
#include "common/base/text.h"
#include "common/base/version.h"
#include "common/os/confine.h"
#include "common/os/network.h"
#include "common/wire/bridge.h"
#include "launcher/run/run.h"
#include "launcher/run/turns.h"

static const sb_route routes[] = {
    {view_plan_schema, run_serve},
    {prepare_view_schema, run_prepare, .unanswered = true},
    {cancel_run_schema, run_ignore_late, .unanswered = true},
    {resize_run_schema, run_ignore_late, .unanswered = true},
    {release_schema, run_release, .unanswered = true},
    {pass_view_schema, run_pass_view, .unanswered = true},
    {0},
};

static struct {
    int argc;
    char **argv;
    sandbox_start start;
} given;

static SB_RESULT set_up(sb_launcher *launcher)
{
    SB_TRY(site_open_workspace(given.argc, given.argv, &launcher->site));
    SB_TRY(sandbox_begin(&launcher->site, &given.start, &launcher->sandbox));
    SB_TRY(site_area(&launcher->site, AREA_DRAFTS, &launcher->drafts));
    os_close(&launcher->site.workspace);
    os_close(&launcher->site.state);
    os_grant grants[] = {{launcher->drafts, false}, sandbox_grant(launcher->sandbox)};
    SB_TRY(os_confine(OS_ROLE_LAUNCHER, grants, SB_COUNT(grants)));
    return launcher->repeats
               ? framed_begin(&launcher->framed, os_inherited(STREAM_REPLIES), launcher->streams)
               : SB_OK;
}

static int serve_turn(void)
{
    sb_launcher launcher = {.journal = serve_journal_channel(), .repeats = given.start.framed};
    sb_channel host = serve_host_channel();
    host.shared = launcher.repeats;
    int code = serve(&host, routes, &launcher, set_up(&launcher));
    if (launcher.released)
        turn_pass(launcher.passes_view);
    if (launcher.sandbox)
        sandbox_end(launcher.sandbox);
    return code;
}

int main(int argc, char **argv)
{
    if (version_answered("launcher", argc, argv))
        return 0;
    bool repeats = text_equal(argv[argc - 1], "repeat");
    given.argc = argc - repeats;
    bool bridged = given.argc > 2 && text_equal(argv[given.argc - 2], BRIDGE_ARGUMENT);
    const char *clients = bridged ? argv[given.argc - 1] : NULL;
    given.argc -= bridged ? 2 : 0;
    given.argv = argv;
    int last_stream = os_lends_network() ? STREAM_EGRESS : bridged ? STREAM_TO_READER : STREAM_COMMAND + 2;
    given.start = (sandbox_start){os_prepare_role(last_stream + 1), repeats, clients};
    return repeats ? turns_serve(serve_turn) : serve_turn();
}
