#include "host/core/progress.h"

#include "common/os/system.h"
#include "common/os/terminal.h"

#define PATIENCE (500 * SB_MILLISECOND)
#define TICK (100 * SB_MILLISECOND)

static struct {
    sb_output *out; // NULL while nothing is awaited
    const char *label;
    int64_t start;
    int64_t due;
    bool shown;
} line;

void progress_begin(sb_output *out, const char *label)
{
    output_flush(out);
    progress_end();
    line.out = out;
    line.label = label;
    line.start = os_elapsed();
    line.due = line.start + PATIENCE;
}

// A line's worth of spaces wraps only if the cursor was not in the first column.
void progress_add_fresh_line(sb_buffer *text, os_handle terminal)
{
    uint64_t rows = 0, columns = 0;
    os_terminal_size(terminal, &rows, &columns);
    buffer_format(text, "\033[m%*s%s\r\033[K", (int)columns, "", columns ? "" : "\n");
}

static void draw(int64_t now)
{
    line.due = now + TICK;
    if (!os_terminal_is_ours(line.out->stream))
        return;
    SB_SCOPED_BUFFER text = {0};
    if (!line.shown)
        progress_add_fresh_line(&text, line.out->stream);
    int tenths = (int)((now - line.start) / TICK);
    buffer_format(&text, "\r%s... %d.%d s\033[K", line.label, tenths / 10, tenths % 10);
    sb_ignore(os_send(line.out->stream, buffer_bytes(&text)));
    line.shown = true;
}

void progress_wait(sb_channel *channel)
{
    for (int ready = -1; ready < 0 && line.out && output_is_capable(line.out);) {
        int64_t now = os_elapsed();
        if (now >= line.due)
            draw(now);
        if (os_wait_readable(&channel->input, 1, (int)((line.due - now) / SB_MILLISECOND) + 1, &ready))
            return;
    }
}

void progress_end(void)
{
    if (line.shown)
        sb_ignore(os_send(line.out->stream, bytes_of("\r\033[K")));
    line.out = NULL;
    line.shown = false;
}
