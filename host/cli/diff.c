#include "host/cli/diff.h"

#include "host/cli/pager.h"
#include "host/cli/stat.h"
#include "host/cli/subcommands.h"
#include "host/core/group.h"
#include "host/core/progress.h"

#include <string.h>

// Inside a hunk every line starts with its sign, so content cannot pass for a header.
static sb_style style_of_line(patch_painter *painter, uint8_t first)
{
    painter->in_hunk = first == '@' || (painter->in_hunk && first != 'd' && first != '#');
    if (!painter->in_hunk)
        return first == '#' ? STYLE_WARNING : STYLE_STRONG;
    return first == '@' ? STYLE_NAME : first == '+' ? STYLE_GOOD : first == '-' ? STYLE_BAD : STYLE_PLAIN;
}

void patch_paint(patch_painter *painter, sb_bytes piece)
{
    for (size_t at = 0; at < piece.size;) {
        const uint8_t *start = piece.data + at, *end = memchr(start, '\n', piece.size - at);
        size_t size = end ? (size_t)(end - start) : piece.size - at;
        if (!painter->mid_line)
            painter->style = style_of_line(painter, *start);
        output_content(painter->out, painter->style, (sb_bytes){start, size});
        if (end)
            output_break(painter->out);
        painter->mid_line = !end;
        at += size + 1;
    }
}

static sb_show_diff request_of(const sb_host *host, const char *draft, bool for_person)
{
    return (sb_show_diff){.draft = draft,
                          .brief_binary = for_person,
                          .checkpoint = option_value(&host->options, OPTION_CHECKPOINT),
                          .stat = host_flag(host, OPTION_STAT),
                          .all = host_flag(host, OPTION_ALL),
                          .only = host->options.values[OPTION_ONLY],
                          .except = host->options.values[OPTION_EXCEPT]};
}

static SB_RESULT start(sb_host *host, sb_group *group)
{
    progress_begin(&host->err, "Comparing");
    return group_start(host, host->workspace, ROLE_FSREADER, group);
}

static SB_RESULT fetch(sb_host *host, sb_show_diff request, group_visitor visit, void *context)
{
    SCOPED_GROUP group = {0};
    SB_TRY(start(host, &group));
    return group_each(&group, ROLE_FSREADER, SB_MESSAGE(&request),
                      SB_ALLOWED(request.stat ? file_stat_schema : patch_piece_schema), visit, context);
}

typedef struct {
    sb_pager pager;
    patch_painter painter;
    os_handle stop;
} viewer;

static sb_error show_piece(void *context, sb_message item)
{
    viewer *self = context;
    sb_bytes piece = ((const sb_patch_piece *)item.body)->text;
    int ready = -1;
    if (self->stop != OS_NONE && !self->pager.process)
        SB_TRY(os_wait_readable(&self->stop, 1, 0, &ready));
    if (ready >= 0)
        return error_new(SB_CLOSED, "the diff was interrupted");
    if (output_is_terminal(self->painter.out))
        patch_paint(&self->painter, piece);
    else
        output_raw(self->painter.out, piece);
    return pager_pass_on(&self->pager);
}

sb_error diff_show(sb_host *host, const char *draft, sb_output *out, os_handle stop)
{
    viewer self = {.stop = stop};
    pager_begin(host, out, &self.pager);
    self.painter.out = self.pager.out;
    sb_error error = fetch(host, request_of(host, draft, output_is_terminal(out)), show_piece, &self);
    return pager_end(&self.pager, error_unless(error, SB_CLOSED));
}

static SB_RESULT show_stat(sb_host *host, const char *draft)
{
    SCOPED_GROUP group = {0};
    sb_show_diff request = request_of(host, draft, true);
    file_stats files = {0};
    SB_TRY(start(host, &group));
    SB_TRY(group_request(&group, ROLE_FSREADER, SB_MESSAGE(&request)));
    for (sb_message item;;) {
        SB_TRY(group_next(&group, ROLE_FSREADER, &host->arena, SB_ALLOWED(file_stat_schema), &item));
        if (!item.schema)
            break;
        SB_PUSH(&host->arena, &files, *(const sb_file_stat *)item.body);
    }
    sb_pager pager;
    pager_begin(host, &host->out, &pager);
    stat_show(pager.out, files);
    return pager_end(&pager, SB_OK);
}

static sb_error document_stat(void *document, sb_message item)
{
    json_t *numbers = value_of_message(item), *file = json_incref(json_object_get(numbers, "change"));
    json_object_del(numbers, "change");
    json_object_update_new(file, numbers);
    document_add(document, NULL, file);
    return SB_OK;
}

static sb_error gather_piece(void *patch, sb_message item)
{
    sb_bytes piece = ((const sb_patch_piece *)item.body)->text;
    buffer_add(patch, piece.data, piece.size);
    return SB_OK;
}

static SB_RESULT document_diff(sb_host *host, sb_show_diff request)
{
    SB_SCOPED_BUFFER patch = {0};
    if (request.stat) {
        document_open(&host->document, NULL, '{');
        document_open(&host->document, "files", '[');
        SB_TRY(fetch(host, request, document_stat, &host->document));
        document_close(&host->document, ']');
        document_close(&host->document, '}');
        return SB_OK;
    }
    SB_TRY(fetch(host, request, gather_piece, &patch));
    json_t *answer = json_object();
    value_set_text(answer, "diff", buffer_bytes(&patch));
    document_add(&host->document, NULL, answer);
    return SB_OK;
}

sb_error ysb_diff(sb_host *host)
{
    const char *draft = options_operand(&host->options);
    if (host->json)
        return document_diff(host, request_of(host, draft, false));
    return host_flag(host, OPTION_STAT) ? show_stat(host, draft)
                                        : diff_show(host, draft, &host->out, OS_NONE);
}
