#include "common/wire/serve.h"

enum { ROUTES_MAX = 32 };

sb_channel serve_host_channel(void)
{
    return channel_open("the host", os_inherited(STREAM_REQUESTS), os_inherited(STREAM_REPLIES));
}

sb_channel serve_journal_channel(void)
{
    return channel_open("journald", os_inherited(STREAM_FROM_JOURNAL), os_inherited(STREAM_TO_JOURNAL));
}

sb_error serve_one(sb_channel *peer, const sb_route *routes, void *role)
{
    sb_schema_getter allowed[ROUTES_MAX + 1] = {0};
    for (size_t i = 0; i < ROUTES_MAX && routes[i].schema; i++)
        allowed[i] = routes[i].schema;

    SB_SCOPED_ARENA arena = {0};
    sb_message request;
    errors_release();
    sb_error error = channel_receive(peer, &arena, allowed, &request);
    if (error && error->code != SB_CLOSED)
        sb_ignore(channel_finish(peer, error));
    SB_TRY(error);
    while (routes->schema() != request.schema) // NOLINT(*CallAndMessage): only routed messages decode
        routes++;
    error = routes->handle(&(sb_call){role, peer, &arena, request.body});
    return routes->unanswered ? error : channel_finish(peer, error);
}

int serve(sb_channel *peer, const sb_route *routes, void *role, sb_error unready)
{
    sb_error error = unready;
    if (unready)
        sb_ignore(channel_finish(peer, unready));
    while (!error)
        error = serve_one(peer, routes, role);
    return error->code == SB_CLOSED ? 0 : 1;
}
