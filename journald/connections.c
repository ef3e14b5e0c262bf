// A run's connections and refusals, as entries of the audit log. Egress hears from the command, so it names
// its run before there is one, and from then on can add nothing but these.
#include "common/net/endpoint.h"
#include "common/os/system.h"
#include "journald/journal.h"

sb_error connections_begin(const sb_call *call)
{
    journal_client *client = call->role;
    client->connections = SB_NEW(&client->site->arena, sb_connection_log, 1);
    return message_copy(&client->site->arena, SB_MESSAGE((const sb_connection_log *)call->request),
                        client->connections);
}

sb_error connections_append(const sb_call *call)
{
    const journal_client *client = call->role;
    const sb_connection_record *record = call->request;
    sb_audit_entry entry = {.time = os_now(),
                            .event = EVENT_CONNECTION,
                            .outcome = record->outcome,
                            .workspace = client->site->workspace_path,
                            .run_id = client->connections->run_id,
                            .command =
                                endpoint_text(call->arena, record->connection.host, record->connection.port),
                            .refusal = record->refusal,
                            .owner = client->connections->owner,
                            .connection = record->connection};
    return audit_append(&(sb_call){call->role, call->peer, call->arena, &entry});
}
