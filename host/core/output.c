#include "host/core/output.h"

#include "common/base/text.h"
#include "common/os/process.h"
#include "common/os/stream.h"
#include "common/os/terminal.h"
#include "host/core/progress.h"

#include <stdarg.h>
#include <stdio.h>

enum { BATCH = 32 * 1024 };

static const char *const colours[] = {
    [STYLE_STRONG] = "1", [STYLE_FAINT] = "2", [STYLE_GOOD] = "32",    [STYLE_WARNING] = "33",
    [STYLE_BAD] = "31",   [STYLE_NAME] = "36", [STYLE_ALARM] = "1;35",
};

static sb_output *examined(sb_output *out)
{
    if (out->examined)
        return out;
    const char *kind = os_variable("TERM");
    out->examined = true;
    out->terminal = out->stream != OS_NONE && os_is_terminal(out->stream);
    out->capable = out->terminal && !(kind && text_equal(kind, "dumb"));
    out->coloured = out->capable && !os_variable("NO_COLOR");
    return out;
}

bool output_is_terminal(sb_output *out)
{
    return examined(out)->terminal;
}

bool output_is_capable(sb_output *out)
{
    return examined(out)->capable;
}

static void add_styled(sb_output *out, sb_style style, sb_bytes text, const char *keep)
{
    bool styled = style != STYLE_PLAIN && text.size && examined(out)->coloured;
    if (styled)
        buffer_format(&out->unsent, "\033[%sm", colours[style]);
    text_escape(&out->unsent, text, keep);
    if (styled)
        buffer_add_text(&out->unsent, "\033[m");
}

__attribute__((format(__printf__, 3, 0))) static void add_formatted(sb_output *out, sb_style style,
                                                                    const char *format, va_list arguments)
{
    SB_SCOPED_BUFFER text = {0};
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    (void)vsnprintf((char *)buffer_reserve(&text, size), size + 1, format, arguments);
    add_styled(out, style, (sb_bytes){text.data, size}, "");
}

void output_text(sb_output *out, sb_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(out, style, format, arguments);
    va_end(arguments);
}

void output_line(sb_output *out, sb_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(out, style, format, arguments);
    va_end(arguments);
    output_break(out);
}

void output_break(sb_output *out)
{
    output_raw(out, bytes_of("\n"));
}

void output_content(sb_output *out, sb_style style, sb_bytes text)
{
    add_styled(out, style, text, "\t");
    if (out->unsent.size >= BATCH)
        output_flush(out);
}

void output_raw(sb_output *out, sb_bytes bytes)
{
    buffer_add(&out->unsent, bytes.data, bytes.size);
    if (out->unsent.size >= BATCH)
        output_flush(out);
}

void output_fresh_line(sb_output *out)
{
    if (output_is_capable(out))
        progress_add_fresh_line(&out->unsent, out->stream);
}

void output_flush(sb_output *out)
{
    if (!out->unsent.size || out->stream == OS_NONE)
        return;
    progress_end();
    if (!out->failure)
        out->failure = os_send(out->stream, buffer_bytes(&out->unsent));
    buffer_resize(&out->unsent, 0);
}
