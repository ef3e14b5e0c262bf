// `ysb checkpoints`, `rewind` and `merge`, and dropping paths: each is one request to the drafter.
#include "host/cli/subcommands.h"

#include "common/base/text.h"
#include "host/core/listing.h"
#include "host/core/progress.h"
#include "host/core/show.h"

#include <inttypes.h>

static void show_checkpoint(sb_output *out, const void *item)
{
    const sb_checkpoint_info *checkpoint = item;
    output_text(out, STYLE_NAME, "%4" PRIu64 "  ", checkpoint->number);
    show_time(out, checkpoint->created);
    show_change_count(out, checkpoint->changes);
    if (checkpoint->exit_code)
        output_text(out, STYLE_WARNING, "(exit %" PRIu64 ") ", checkpoint->exit_code);
    if (checkpoint->kind != CAUSE_RUN)
        output_text(out, STYLE_FAINT, "[%s] ", cause_names[checkpoint->kind]);
    output_line(out, STYLE_PLAIN, "%s%s", checkpoint->command, checkpoint->transaction);
}

sb_error ysb_checkpoints(sb_host *host)
{
    sb_listing listing = {.workspace = host->workspace,
                          .role = ROLE_DRAFTER,
                          .request = SB_MESSAGE(&(sb_list_checkpoints){options_operand(&host->options)}),
                          .schema = checkpoint_info_schema,
                          .show = show_checkpoint,
                          .when_empty = "No checkpoints."};
    return listing_show(host, &listing, NULL);
}

static json_t *value_of_revised(const sb_draft_info *draft)
{
    return json_pack("{so so sI sI}", "draft", value_of_id(draft->id), "revision",
                     value_of_id(draft->revision), "checkpoint", (json_int_t)draft->checkpoint, "remaining",
                     (json_int_t)draft->changes);
}

static void show_revised(sb_output *out, const sb_draft_info *draft)
{
    if (!draft->changes && !draft->named)
        output_line(out, STYLE_PLAIN, "Nothing is left of draft %s.", draft->id);
    else
        output_line(out, STYLE_PLAIN,
                    "Draft %s has %" PRIu64 " change%s, at checkpoint %" PRIu64 ", revision %s.", draft->id,
                    draft->changes, text_plural(draft->changes), draft->checkpoint, draft->revision);
}

static SB_RESULT revise(sb_host *host, sb_message request, const char *label)
{
    SCOPED_GROUP group = {0};
    sb_draft_info draft;
    progress_begin(&host->err, label);
    SB_TRY(group_start(host, host->workspace, ROLE_DRAFTER, &group));
    SB_TRY(group_request(&group, ROLE_DRAFTER, request));
    SB_TRY(group_expect(&group, ROLE_DRAFTER, draft_info_schema, &draft));
    if (host->json)
        document_add(&host->document, NULL, value_of_revised(&draft));
    else
        show_revised(&host->out, &draft);
    show_notes(&host->err, draft.notes);
    return SB_OK;
}

sb_error ysb_rewind(sb_host *host)
{
    sb_texts operands = host->options.operands;
    sb_rewind_draft request = {operands.count > 1 ? operands.items[0] : "",
                               operands.items[operands.count - 1],
                               option_value(&host->options, OPTION_REVISION)};
    return revise(host, SB_MESSAGE(&request), "Rewinding");
}

sb_error ysb_drop(sb_host *host)
{
    sb_drop_paths request = {options_operand(&host->options), "", host->options.values[OPTION_ONLY],
                             host->options.values[OPTION_EXCEPT]};
    return revise(host, SB_MESSAGE(&request), "Dropping");
}

typedef struct {
    sb_host *host;
    sb_draft_info draft;
    sb_texts conflicts;
    size_t items;
} merge_report;

static void show_merged(sb_output *out, const sb_merge_item *item)
{
    static const char *const meanings[] = {
        [MERGE_MERGED] = "merged with your edits",
        [MERGE_SAME] = "the workspace has this already",
        [MERGE_REBASED] = "no longer conflicts",
    };
    bool conflict = item->result == MERGE_CONFLICT;
    output_text(out, conflict ? STYLE_BAD : STYLE_GOOD, "  %c %s", conflict ? '!' : '=', item->path);
    output_line(out, STYLE_PLAIN, ": %s", conflict ? item->reason : meanings[item->result]);
}

static sb_error take_merged(void *context, sb_message frame)
{
    merge_report *self = context;
    sb_host *host = self->host;
    const sb_draft_info *draft = SB_AS(draft_info, frame);
    const sb_merge_item *item = SB_AS(merge_item, frame);
    if (draft) {
        self->draft = *draft;
        self->draft.id = arena_text(&host->arena, draft->id);
        self->draft.revision = arena_text(&host->arena, draft->revision);
        document_open(&host->document, NULL, '{');
        document_add_members(&host->document, value_of_revised(draft));
        document_open(&host->document, "paths", '[');
        return SB_OK;
    }
    self->items++;
    if (item->result == MERGE_CONFLICT)
        SB_PUSH(&host->arena, &self->conflicts, arena_text(&host->arena, item->path));
    if (host->json)
        document_add(&host->document, NULL, value_of_message(frame));
    else
        show_merged(&host->out, item);
    return SB_OK;
}

sb_error ysb_merge(sb_host *host)
{
    SCOPED_GROUP group = {0};
    merge_report report = {host};
    sb_merge_draft request = {options_operand(&host->options), option_value(&host->options, OPTION_REVISION)};
    SB_TRY(host_read_policy(host, &request.policy));
    progress_begin(&host->err, "Merging");
    SB_TRY(group_start(host, host->workspace, ROLE_DRAFTER, &group));
    SB_TRY(group_each(&group, ROLE_DRAFTER, SB_MESSAGE(&request),
                      SB_ALLOWED(draft_info_schema, merge_item_schema), take_merged, &report));
    document_close(&host->document, ']');
    document_close(&host->document, '}');
    if (!host->json && !report.items)
        output_line(&host->out, STYLE_PLAIN, "Nothing conflicts, so there was nothing to merge.");
    else if (!host->json)
        show_revised(&host->out, &report.draft);
    size_t count = report.conflicts.count;
    if (!count)
        return SB_OK;
    host->document_stays = true;
    output_flush(&host->out);
    sb_error error = error_new(SB_CONFLICT, "%zu path%s could not be merged", count, text_plural(count));
    return error_about(
        error_remedy(error,
                     "The workspace is unchanged. Make the two sides agree and merge again, or keep "
                     "yours with `ysb discard %s --only PATH`.",
                     report.draft.id),
        report.conflicts);
}
