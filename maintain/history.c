// `maintain runs`, `transactions` and `audit`: what the journal holds, for all workspaces.
#include "maintain/subcommands.h"

#include "common/base/text.h"
#include "host/core/listing.h"
#include "host/core/show.h"

#include <inttypes.h>

static void end_with_workspace(sb_output *out, const char *workspace)
{
    if (*workspace)
        output_text(out, STYLE_FAINT, "  in %s", workspace);
    output_break(out);
}

static void show_run(sb_output *out, const void *item)
{
    const sb_run_info *run = item;
    output_text(out, STYLE_NAME, "%s  ", run->run_id);
    show_time(out, run->started);
    output_text(out, STYLE_PLAIN, "%-9s  ", run->state);
    if (run->exit_code)
        output_text(out, STYLE_WARNING, "(exit %" PRIu64 ") ", run->exit_code);
    output_text(out, STYLE_PLAIN, "%s", run->command);
    end_with_workspace(out, run->workspace);
}

// With no record of how the command ended, the table's zero would claim success.
static json_t *convert_run(const void *item)
{
    const sb_run_info *run = item;
    json_t *value = value_of_message(SB_MESSAGE(run));
    if (!run->exit_code && !text_equal(run->state, "exited"))
        json_object_set_new(value, "exitCode", json_null());
    return value;
}

sb_error maintain_runs(sb_host *host)
{
    sb_listing listing = {.workspace = "",
                          .role = ROLE_JOURNALD,
                          .request = SB_MESSAGE(&(sb_list_runs){}),
                          .schema = run_info_schema,
                          .show = show_run,
                          .convert = convert_run,
                          .when_empty = "No runs."};
    return listing_show(host, &listing, NULL);
}

static void show_with_workspace(sb_output *out, const void *item)
{
    const sb_transaction_info *info = &((const sb_transaction *)item)->info;
    show_transaction(out, info);
    end_with_workspace(out, info->workspace);
}

sb_error maintain_transactions(sb_host *host)
{
    return listing_show_transactions(host, "", show_with_workspace);
}

static void show_link(sb_output *out, const void *item)
{
    const sb_audit_entry *entry = &((const sb_audit_link *)item)->entry;
    show_time(out, entry->time);
    output_text(out, STYLE_PLAIN, "%-11s  %-9s  ", event_names[entry->event], entry->outcome);
    output_text(out, STYLE_NAME, "%s  ",
                *entry->transaction ? entry->transaction
                : *entry->draft     ? entry->draft
                                    : entry->run_id);
    if (entry->exit_code)
        output_text(out, STYLE_WARNING, "(exit %" PRIu64 ") ", entry->exit_code);
    output_text(out, STYLE_PLAIN, "%s", entry->event == EVENT_REFUSAL ? entry->refusal : entry->command);
    if (entry->connection.sent || entry->connection.received)
        output_text(out, STYLE_PLAIN, "  %" PRIu64 " bytes sent, %" PRIu64 " received",
                    entry->connection.sent, entry->connection.received);
    end_with_workspace(out, entry->workspace);
}

static json_t *flatten_link(const void *item)
{
    const sb_audit_link *link = item;
    json_t *flat = value_of_message(SB_MESSAGE(&link->entry));
    json_object_update_new(flat, value_of_message(SB_MESSAGE(link)));
    json_object_del(flat, "entry");
    if (link->entry.event != EVENT_CONNECTION)
        json_object_del(flat, "connection");
    if (!link->entry.exit_code && !text_equal(link->entry.outcome, "exited"))
        json_object_set_new(flat, "exitCode", json_null());
    return flat;
}

sb_error maintain_audit(sb_host *host)
{
    sb_listing listing = {.workspace = "",
                          .role = ROLE_JOURNALD,
                          .request = SB_MESSAGE(&(sb_list_audit){}),
                          .schema = audit_link_schema,
                          .show = show_link,
                          .convert = flatten_link,
                          .when_empty = "The audit trail is empty."};
    return listing_show(host, &listing, NULL);
}
