// egress: a run's only way to the network, and the host's only way to a server inside.
#include "common/base/version.h"
#include "common/os/confine.h"
#include "egress/service.h"

static const sb_route routes[] = {
    {open_network_schema, service_open},
    {watch_network_schema, service_watch},
    {0},
};

static SB_RESULT set_up(void)
{
    os_prepare_role(STREAM_LAUNCHER + 1);
    SB_TRY(service_prepare());
    return os_confine(OS_ROLE_EGRESS, NULL, 0);
}

int main(int argc, char **argv)
{
    if (version_answered("egress", argc, argv))
        return 0;
    sb_channel host = serve_host_channel();
    return serve(&host, routes, NULL, set_up());
}
