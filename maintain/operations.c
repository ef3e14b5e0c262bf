// `maintain broker-operation`: what became of one request to the read bridge, or of all of a run's.
#include "maintain/subcommands.h"

#include "host/core/listing.h"
#include "host/core/show.h"

#include <inttypes.h>

static void show_operation(sb_output *out, const void *item)
{
    const sb_operation_info *info = item;
    const sb_operation_record *record = &info->record;
    output_text(out, STYLE_NAME, "%s  ", record->request_id);
    if (!info->recorded) {
        output_line(out, STYLE_WARNING, "unknown: run %s has no record of it", info->run_id);
        return;
    }
    show_time(out, record->received);
    output_text(out, record->state == OPERATION_SUCCEEDED ? STYLE_PLAIN : STYLE_WARNING, "%-9s  ",
                operation_state_names[record->state]);
    output_text(out, STYLE_PLAIN, "%-9s  %s", bridge_operation_names[record->operation], record->path);
    if (*record->code)
        output_text(out, STYLE_WARNING, "  (%s)", record->code);
    output_line(out, STYLE_FAINT, "  by %s, pid %" PRIu64, *record->process ? record->process : "a process",
                record->pid);
}

static json_t *flatten(const void *item)
{
    const sb_operation_info *info = item;
    json_t *flat = value_of_message(SB_MESSAGE(&info->record));
    json_object_update_new(flat, value_of_message(SB_MESSAGE(info)));
    json_object_del(flat, "record");
    return flat;
}

sb_error maintain_broker_operation(sb_host *host)
{
    sb_texts operands = host->options.operands;
    sb_find_operations request = {operands.items[0], operands.count > 1 ? operands.items[1] : ""};
    sb_listing listing = {.workspace = "",
                          .role = ROLE_JOURNALD,
                          .request = SB_MESSAGE(&request),
                          .schema = operation_info_schema,
                          .show = show_operation,
                          .convert = flatten,
                          .when_empty = "That run has no operations on record."};
    if (operands.count == 1)
        return listing_show(host, &listing, NULL);
    SCOPED_GROUP group = {0};
    sb_operation_info info;
    SB_TRY(group_start(host, "", ROLE_JOURNALD, &group));
    SB_TRY(group_request(&group, ROLE_JOURNALD, listing.request));
    SB_TRY(group_expect(&group, ROLE_JOURNALD, operation_info_schema, &info));
    if (host->json)
        document_add(&host->document, NULL, flatten(&info));
    else
        show_operation(&host->out, &info);
    return SB_OK;
}
