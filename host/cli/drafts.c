// `ysb drafts`, `changes` and `discard`: each is one request to the drafter.
#include "host/cli/subcommands.h"

#include "common/base/text.h"
#include "host/cli/pager.h"
#include "host/cli/summary.h"
#include "host/core/listing.h"
#include "host/core/progress.h"
#include "host/core/show.h"

#include <inttypes.h>

static void show_draft(sb_output *out, const void *item)
{
    const sb_draft_info *draft = item;
    output_text(out, STYLE_NAME, "%-12s  ", draft->id);
    show_time(out, draft->created);
    show_change_count(out, draft->changes);
    if (draft->damaged)
        output_text(out, STYLE_ALARM, "(damaged) ");
    if (draft->deletions)
        output_text(out, STYLE_BAD, "(%" PRIu64 " deleted) ", draft->deletions);
    if (draft->held)
        output_text(out, STYLE_ALARM, "(%" PRIu64 " held) ", draft->held);
    if (draft->exit_code)
        output_text(out, STYLE_WARNING, "(exit %" PRIu64 ") ", draft->exit_code);
    output_line(out, STYLE_PLAIN, "%s", draft->command);
}

sb_error ysb_drafts(sb_host *host)
{
    sb_listing listing = {.workspace = host->workspace,
                          .role = ROLE_DRAFTER,
                          .request = SB_MESSAGE(&(sb_list_drafts){}),
                          .schema = draft_info_schema,
                          .show = show_draft,
                          .when_empty = "No open drafts."};
    return listing_show(host, &listing, NULL);
}

// The draft comes first, and opens the list of its changes.
static sb_error document_changes(void *context, sb_message item)
{
    sb_buffer *document = context;
    const sb_draft_info *draft = SB_AS(draft_info, item);
    if (!draft) {
        document_add(document, NULL, value_of_message(item));
        return SB_OK;
    }
    json_t *head = value_of_message(item);
    json_object_del(head, "id");
    json_object_del(head, "changes");
    document_open(document, NULL, '{');
    document_add(document, "draft", value_of_id(draft->id));
    document_add_members(document, head);
    document_open(document, "changes", '[');
    return SB_OK;
}

typedef struct {
    sb_pager pager;
    bool all;
} change_viewer;

static sb_error show_changes(void *context, sb_message item)
{
    change_viewer *self = context;
    sb_output *out = self->pager.out;
    const sb_draft_info *draft = SB_AS(draft_info, item);
    if (!draft) {
        summary_show_in_list(out, item.body, self->all);
        return pager_pass_on(&self->pager);
    }
    SB_SCOPED_ARENA arena = {0};
    output_text(out, STYLE_STRONG, "Draft %s, revision %s:", draft->id, draft->revision);
    output_line(out, STYLE_PLAIN, " %" PRIu64 " change%s%s %s", draft->changes, text_plural(draft->changes),
                draft->named
                    ? arena_format(&arena, " at checkpoint %" PRIu64 ". Last run:", draft->checkpoint)
                    : " by",
                draft->command);
    show_notes(out, draft->notes);
    return SB_OK;
}

sb_error ysb_changes(sb_host *host)
{
    SCOPED_GROUP group = {0};
    sb_list_changes request = {options_operand(&host->options),
                               option_value(&host->options, OPTION_CHECKPOINT)};
    const sb_schema_getter *allowed = SB_ALLOWED(draft_info_schema, change_info_schema);
    progress_begin(&host->err, "Reading the draft");
    SB_TRY(group_start(host, host->workspace, ROLE_DRAFTER, &group));
    if (!host->json) {
        change_viewer viewer = {.all = host_flag(host, OPTION_ALL)};
        pager_begin(host, &host->out, &viewer.pager);
        return pager_end(&viewer.pager, group_each(&group, ROLE_DRAFTER, SB_MESSAGE(&request), allowed,
                                                   show_changes, &viewer));
    }
    SB_TRY(
        group_each(&group, ROLE_DRAFTER, SB_MESSAGE(&request), allowed, document_changes, &host->document));
    document_close(&host->document, ']');
    document_close(&host->document, '}');
    return SB_OK;
}

sb_error ysb_discard(sb_host *host)
{
    if (host_flag(host, OPTION_ONLY) || host_flag(host, OPTION_EXCEPT))
        return ysb_drop(host);
    SCOPED_GROUP group = {0};
    sb_draft_info draft;
    progress_begin(&host->err, "Discarding");
    SB_TRY(group_start(host, host->workspace, ROLE_DRAFTER, &group));
    SB_TRY(group_request(&group, ROLE_DRAFTER,
                         SB_MESSAGE(&(sb_discard_draft){options_operand(&host->options)})));
    SB_TRY(group_expect(&group, ROLE_DRAFTER, draft_info_schema, &draft));
    if (host->json)
        document_add(&host->document, NULL, json_pack("{so}", "discarded", value_of_id(draft.id)));
    else
        output_line(&host->out, STYLE_PLAIN, "Discarded draft %s.", draft.id);
    return SB_OK;
}
