// `ysb log`: a workspace's transactions, or the operations of one.
#include "host/cli/subcommands.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/store/change_set.h"
#include "host/cli/summary.h"
#include "host/core/listing.h"
#include "host/core/progress.h"
#include "host/core/show.h"

static void show_line(sb_output *out, const void *item)
{
    show_transaction(out, &((const sb_transaction *)item)->info);
    output_break(out);
}

static void show_digest(sb_output *out, const char *label, sb_bytes digest)
{
    SB_SCOPED_ARENA arena = {0};
    if (digest.size)
        output_line(out, STYLE_FAINT, "      %-6s %s:%s", label,
                    digest.size == SHA256_SIZE ? "sha256" : "xxh128", text_hex(&arena, digest));
}

static json_t *side_of(const sb_file_state *state)
{
    if (state->kind == OS_ABSENT)
        return json_null();
    SB_SCOPED_ARENA arena = {0};
    json_t *side = json_pack("{ss sI sI}", "kind", kind_names[state->kind], "mode", (json_int_t)state->mode,
                             "size", (json_int_t)state->size);
    if (state->kind == OS_SYMLINK)
        value_set_text(side, "target", bytes_of(state->target));
    if (state->digest.size)
        json_object_set_new(side, state->digest.size == SHA256_SIZE ? "sha256" : "xxh128",
                            json_string(text_hex(&arena, state->digest)));
    return side;
}

static sb_error take_operation(void *context, sb_message item)
{
    sb_host *host = context;
    const sb_operation *operation = item.body;
    sb_change_info change = change_describe(&(sb_change){operation->path, operation->from, operation->to});
    if (host->json) {
        json_t *value = json_object();
        value_set_text(value, "path", bytes_of(change.path));
        json_object_update_new(value, json_pack("{ss ss so so}", "op", op_names[change.op], "kind",
                                                kind_names[change.kind], "before", side_of(&operation->from),
                                                "after", side_of(&operation->to)));
        json_object_set_new(value, "slot", json_integer((json_int_t)operation->slot));
        document_add(&host->document, NULL, value);
        return SB_OK;
    }
    summary_show_change(&host->out, &change);
    show_digest(&host->out, "before", operation->from.digest);
    show_digest(&host->out, "after", operation->to.digest);
    return SB_OK;
}

static SB_RESULT find(sb_group *group, const char *id, sb_transaction_info *info)
{
    sb_arena *arena = &group->host->arena;
    sb_message item;
    SB_TRY(group_request(group, ROLE_JOURNALD, SB_MESSAGE(&(sb_find_transactions){.id = id, .limit = 1})));
    SB_TRY(group_next(group, ROLE_JOURNALD, arena, SB_ALLOWED(transaction_schema), &item));
    if (!item.schema)
        return error_new(SB_NO_TRANSACTION, "this workspace has no transaction %s", id);
    *info = ((const sb_transaction *)item.body)->info;
    return group_next(group, ROLE_JOURNALD, arena, (const sb_schema_getter[]){NULL}, &item);
}

static SB_RESULT show_one(sb_host *host, const char *id)
{
    SCOPED_GROUP group = {0};
    sb_transaction_info info;
    progress_begin(&host->err, "Reading");
    SB_TRY(group_start(host, host->workspace, ROLE_FSWRITER, &group));
    SB_TRY(find(&group, id, &info));
    if (!host->json)
        show_line(&host->out, &(sb_transaction){.info = info});
    document_open(&host->document, NULL, '{');
    document_add_members(&host->document, value_of_message(SB_MESSAGE(&info)));
    document_open(&host->document, "operations", '[');
    SB_TRY(group_each(&group, ROLE_FSWRITER, SB_MESSAGE(&(sb_list_operations){info.id}),
                      SB_ALLOWED(operation_schema), take_operation, host));
    document_close(&host->document, ']');
    document_close(&host->document, '}');
    return SB_OK;
}

sb_error ysb_log(sb_host *host)
{
    const char *id = options_operand(&host->options);
    return *id ? show_one(host, id) : listing_show_transactions(host, host->workspace, show_line);
}
