// `ysb hunks`: the patch, with the ids that `ysb commit --hunk` takes.
#include "host/cli/diff.h"
#include "host/cli/subcommands.h"
#include "host/cli/summary.h"
#include "host/core/group.h"
#include "host/core/progress.h"

typedef struct {
    sb_host *host;
    patch_painter painter;
    sb_buffer text; // of a hunk that comes in several frames
    bool in_change;
} lister;

static sb_error show_item(void *context, sb_message item)
{
    lister *self = context;
    const sb_hunk *hunk = SB_AS(hunk, item);
    if (!hunk) {
        summary_show_change(&self->host->out, item.body);
        return SB_OK;
    }
    if (*hunk->id && !self->in_change)
        output_line(&self->host->out, STYLE_STRONG, "hunk %s", hunk->id);
    self->in_change = hunk->more;
    patch_paint(&self->painter, hunk->text);
    return SB_OK;
}

static void close_change(lister *self)
{
    if (!self->in_change)
        return;
    document_close(&self->host->document, ']');
    document_close(&self->host->document, '}');
}

static sb_error document_item(void *context, sb_message item)
{
    lister *self = context;
    sb_buffer *document = &self->host->document;
    const sb_hunk *hunk = SB_AS(hunk, item);
    if (!hunk) {
        close_change(self);
        self->in_change = true;
        document_open(document, NULL, '{');
        document_add_members(document, value_of_message(item));
        document_open(document, "hunks", '[');
        return SB_OK;
    }
    buffer_add(&self->text, hunk->text.data, hunk->text.size);
    if (hunk->more)
        return SB_OK;
    sb_hunk head = *hunk;
    head.text = (sb_bytes){0};
    json_t *value = value_of_message(SB_MESSAGE(&head));
    json_object_del(value, "more");
    json_object_set_new(value, "id", value_of_id(hunk->id));
    value_set_text(value, "text", buffer_bytes(&self->text));
    document_add(document, NULL, value);
    buffer_resize(&self->text, 0);
    return SB_OK;
}

sb_error ysb_hunks(sb_host *host)
{
    SCOPED_GROUP group = {0};
    const sb_options *options = &host->options;
    sb_list_hunks request = {options_operand(options), option_value(options, OPTION_REVISION), "",
                             options->values[OPTION_ONLY], options->values[OPTION_EXCEPT]};
    lister self = {host, {.out = &host->out}};
    progress_begin(&host->err, "Comparing");
    SB_TRY(group_start(host, host->workspace, ROLE_FSREADER, &group));
    document_open(&host->document, NULL, '[');
    sb_error error =
        group_each(&group, ROLE_FSREADER, SB_MESSAGE(&request), SB_ALLOWED(change_info_schema, hunk_schema),
                   host->json ? document_item : show_item, &self);
    buffer_release(&self.text);
    close_change(&self);
    document_close(&host->document, ']');
    return error;
}
