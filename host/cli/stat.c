#include "host/cli/stat.h"

#include "common/base/text.h"
#include "common/os/dir.h"
#include "host/cli/summary.h"

#include <inttypes.h>
#include <string.h>

enum { NAME_WIDTH_MAX = 50, BAR_WIDTH = 30 };

static const char *name_of(sb_arena *arena, const sb_change_info *change)
{
    if (*change->fold)
        return arena_format(arena, "%s/", change->fold);
    return *change->renamed_from
               ? summary_rename(arena, change->renamed_from, change->path)
               : arena_format(arena, "%s%s", change->path, change->kind == OS_DIRECTORY ? "/" : "");
}

static int width_of(sb_arena *arena, const char *name)
{
    int width = 0;
    for (name = text_escaped(arena, name); *name; name++)
        width += (*name & 0xc0) != 0x80;
    return width;
}

static void show_bar(sb_output *out, sb_style style, const char *full, uint64_t lines, uint64_t most)
{
    uint64_t width = most <= BAR_WIDTH || !lines ? lines : 1 + lines * (BAR_WIDTH - 2) / most;
    output_text(out, style, "%.*s", (int)width, full);
}

static void show_amount(sb_arena *arena, sb_output *out, const sb_file_stat *file, uint64_t most)
{
    const sb_change_info *change = &file->change;
    uint64_t lines = file->added + file->removed;
    if (*change->fold) {
        output_text(out, STYLE_FAINT, "%s", change->fold_summary);
    } else if (change->binary) {
        output_text(out, STYLE_PLAIN, "binary, %s to %s", text_size(arena, file->old_size),
                    text_size(arena, change->size));
    } else {
        int digits = (int)strlen(arena_format(arena, "%" PRIu64, most));
        output_text(out, STYLE_PLAIN, "%*" PRIu64 "%s", digits, lines, lines ? " " : "");
        show_bar(out, STYLE_GOOD, "++++++++++++++++++++++++++++++", file->added, most);
        show_bar(out, STYLE_BAD, "------------------------------", file->removed, most);
    }
}

void stat_show(sb_output *out, file_stats files)
{
    SB_SCOPED_ARENA arena = {0};
    uint64_t added = 0, removed = 0, most = 0, count = 0;
    int column = 0;
    SB_EACH(file, files) {
        int width = width_of(&arena, name_of(&arena, &file->change));
        column = width <= NAME_WIDTH_MAX ? SB_MAX(column, width) : column;
        most = SB_MAX(most, file->added + file->removed);
        added += file->added;
        removed += file->removed;
        count += !*file->change.fold && (file->change.kind != OS_DIRECTORY || file->removed);
    }
    SB_EACH(file, files) {
        const sb_change_info *change = &file->change;
        const char *name = name_of(&arena, change);
        int width = width_of(&arena, name);
        output_text(out, STYLE_PLAIN, " %s%*s | ", name, SB_MAX(column - width, 0), "");
        show_amount(&arena, out, file, most);
        if (!*change->fold && !*change->renamed_from && change->op != OP_UPDATE)
            output_text(out, change->op == OP_DELETE ? STYLE_BAD : STYLE_FAINT,
                        change->op == OP_DELETE ? " (deleted)" : " (new)");
        if (!*change->fold)
            summary_show_marks(out, change);
        output_break(out);
    }
    output_line(out, STYLE_PLAIN,
                " %" PRIu64 " file%s changed, %" PRIu64 " insertion%s(+), %" PRIu64 " deletion%s(-)", count,
                text_plural(count), added, text_plural(added), removed, text_plural(removed));
}
