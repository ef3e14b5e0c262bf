// journald: appends, flushes and looks up records, for its host and for the roles joined to it.
#include "common/base/version.h"
#include "common/os/confine.h"
#include "common/store/site.h"
#include "journald/journal.h"

enum { CHANNELS = 4 };

// A host reads, and passes on the drafter's refusals. What else happened is for the roles to say.
static const sb_route host_routes[] = {
    {find_transactions_schema, history_find},
    {list_audit_schema, audit_list},
    {list_runs_schema, audit_list_runs},
    {verify_schema, journal_verify},
    {find_operations_schema, operations_find},
    {record_refusal_schema, audit_record_refusal},
    {0},
};

static const sb_route role_routes[] = {
    {audit_entry_schema, audit_append},
    {trim_audit_schema, audit_trim},
    {operation_log_schema, operations_begin},
    {connection_log_schema, connections_begin},
    {claim_schema, history_claim},
    {release_schema, history_release},
    {append_transaction_schema, history_append},
    {rewrite_history_schema, history_rewrite},
    {find_transactions_schema, history_find},
    {0},
};

// From the start of its run, which is before any command exists, a launcher can say nothing else.
static const sb_route launcher_routes[] = {
    {audit_entry_schema, audit_append},
    {0},
};

static const sb_route egress_routes[] = {
    {connection_record_schema, connections_append},
    {0},
};

static SB_RESULT set_up(int argc, char **argv, sb_site *site, os_dir *journal)
{
    SB_TRY(site_refuse_inside_sandbox());
    SB_TRY(site_open(argc, argv, site));
    SB_TRY(site_area(site, AREA_JOURNAL, journal));
    os_close(&site->workspace);
    os_close(&site->state);
    return os_confine(OS_ROLE_JOURNALD, &(os_grant){*journal, true}, 1);
}

// It stays until every channel has closed, so that a commit can finish after its host has gone.
static int serve_all(journal_client *clients)
{
    int code = 0;
    for (int open = CHANNELS; open;) {
        os_handle inputs[CHANNELS];
        int ready = -1;
        for (int i = 0; i < CHANNELS; i++) {
            inputs[i] = clients[i].channel.input;
            ready = channel_has_unread(&clients[i].channel) ? i : ready;
        }
        if (ready < 0 && os_wait_readable(inputs, CHANNELS, OS_FOREVER, &ready))
            return 1;
        const sb_route *routes = !ready                         ? host_routes
                                 : clients[ready].connections   ? egress_routes
                                 : clients[ready].runs_commands ? launcher_routes
                                                                : role_routes;
        // Likewise the bridge's fsreader, from the moment that it names its run.
        operation_writer *operations = &clients[ready].operations;
        sb_error error = operations->header ? operations_serve(operations, &clients[ready].channel)
                                            : serve_one(&clients[ready].channel, routes, &clients[ready]);
        if (error) {
            code |= error->code != SB_CLOSED;
            history_drop_claim(&clients[ready]);
            operations_end(operations);
            channel_close(&clients[ready].channel);
            open--;
        }
    }
    return code;
}

int main(int argc, char **argv)
{
    if (version_answered("journald", argc, argv))
        return 0;
    os_prepare_role(2 * CHANNELS + 1);
    sb_site site = {0};
    os_dir journal = OS_NONE;
    sb_error unready = set_up(argc, argv, &site, &journal);
    journal_client clients[CHANNELS];
    for (int i = 0; i < CHANNELS; i++) {
        clients[i] = (journal_client){journal, site.workspace_id, .claim_lock = OS_NONE,
                                      .replacement = OS_NONE, .site = &site};
        clients[i].channel = i ? channel_open("a role", os_inherited(2 * i + 1), os_inherited(2 * i + 2))
                               : serve_host_channel();
        if (unready)
            sb_ignore(channel_finish(&clients[i].channel, unready));
    }
    return unready ? 1 : serve_all(clients);
}
