#include "host/core/show.h"

#include "common/base/text.h"
#include "common/os/system.h"

#include <inttypes.h>
#include <time.h>

enum { PATHS_SHOWN = 20 };

void show_error(sb_output *out, const char *program, sb_error error)
{
    output_text(out, STYLE_BAD, "%s: ", program);
    output_line(out, STYLE_STRONG, "%s", error->message);
    for (size_t i = 0; i < SB_MIN(error->paths.count, PATHS_SHOWN); i++)
        output_line(out, STYLE_PLAIN, "  %s", error->paths.items[i]);
    if (error->paths.count > PATHS_SHOWN)
        output_line(out, STYLE_FAINT, "  ... and %zu more", error->paths.count - PATHS_SHOWN);
    if (*error->remedy)
        output_line(out, STYLE_PLAIN, "%s", error->remedy);
}

void show_notes(sb_output *out, sb_texts notes)
{
    SB_EACH(note, notes) {
        output_text(out, STYLE_WARNING, "note: ");
        output_line(out, STYLE_PLAIN, "%s", *note);
    }
}

void show_time(sb_output *out, int64_t time)
{
    time_t seconds = time / SB_SECOND;
    const struct tm *parts = time > 0 ? localtime(&seconds) : NULL;
    char text[32];
    bool known = parts && strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", parts);
    output_text(out, STYLE_FAINT, "%-19s  ", known ? text : "-");
}

void show_change_count(sb_output *out, uint64_t count)
{
    output_text(out, STYLE_PLAIN, "%5" PRIu64 " change%-1s  ", count, text_plural(count));
}

void show_transaction(sb_output *out, const sb_transaction_info *info)
{
    static const sb_style styles[] = {
        [STATE_UNKNOWN] = STYLE_ALARM,  [STATE_COMMITTED] = STYLE_GOOD,
        [STATE_UNDONE] = STYLE_WARNING, [STATE_ABORTED] = STYLE_FAINT,
        [STATE_EXPIRED] = STYLE_FAINT,  [STATE_RECOVERY_REQUIRED] = STYLE_ALARM,
    };
    output_text(out, STYLE_NAME, "%s  ", info->id);
    show_time(out, info->created);
    output_text(out, styles[info->state], "%-9s ", state_names[info->state]);
    show_change_count(out, info->changes);
    output_text(out, STYLE_PLAIN, "%s", info->command);
}
