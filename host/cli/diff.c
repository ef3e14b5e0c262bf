#include "host/cli/diff.h"

#include "host/cli/subcommands.h"
#include "host/core/group.h"
#include "host/core/progress.h"

#include <string.h>

// Inside a hunk every line starts with its sign, so content cannot pass for a header.
static sb_style style_of_line(patch_painter *painter, uint8_t first)
{
    painter->in_hunk = first == '@' || (painter->in_hunk && first != 'd');
    if (!painter->in_hunk)
        return STYLE_STRONG;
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

static SB_RESULT fetch(sb_host *host, const sb_show_diff *request, group_visitor visit, void *context)
{
    SCOPED_GROUP group = {0};
    progress_begin(&host->err, "Comparing");
    SB_TRY(group_start(host, host->workspace, ROLE_FSREADER, &group));
    return group_each(&group, ROLE_FSREADER, SB_MESSAGE(request), SB_ALLOWED(patch_piece_schema), visit,
                      context);
}

typedef struct {
    patch_painter painter;
    os_handle stop;
} viewer;

static sb_error show_piece(void *context, sb_message item)
{
    viewer *self = context;
    sb_bytes piece = ((const sb_patch_piece *)item.body)->text;
    int ready = -1;
    if (self->stop != OS_NONE)
        SB_TRY(os_wait_readable(&self->stop, 1, 0, &ready));
    if (ready >= 0)
        return error_new(SB_CLOSED, "the diff was interrupted");
    if (output_is_terminal(self->painter.out))
        patch_paint(&self->painter, piece);
    else
        output_raw(self->painter.out, piece);
    return SB_OK;
}

sb_error diff_show(sb_host *host, const char *draft, sb_output *out, os_handle stop)
{
    viewer self = {{.out = out}, stop};
    return error_unless(fetch(host,
                              &(sb_show_diff){draft, output_is_terminal(out),
                                              option_value(&host->options, OPTION_CHECKPOINT)},
                              show_piece, &self),
                        SB_CLOSED);
}

static sb_error gather_piece(void *patch, sb_message item)
{
    sb_bytes piece = ((const sb_patch_piece *)item.body)->text;
    buffer_add(patch, piece.data, piece.size);
    return SB_OK;
}

sb_error ysb_diff(sb_host *host)
{
    const char *draft = options_operand(&host->options);
    if (!host->json)
        return diff_show(host, draft, &host->out, OS_NONE);
    SB_SCOPED_BUFFER patch = {0};
    SB_TRY(fetch(host, &(sb_show_diff){draft, false, option_value(&host->options, OPTION_CHECKPOINT)},
                 gather_piece, &patch));
    json_t *answer = json_object();
    value_set_text(answer, "diff", buffer_bytes(&patch));
    document_add(&host->document, NULL, answer);
    return SB_OK;
}
