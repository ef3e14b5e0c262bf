#include "host/cli/summary.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/os/dir.h"
#include "common/paths/path.h"

#include <string.h>

// Each sort has lines of its own, so that none can crowd out another.
enum { SORT_RENAMED = OP_DELETE + 1, SORT_GIT, SORT_IGNORED, SORT_HELD, SORT_REFUSED, SORT_COUNT };
enum { SHORT_LIST = 12, LINES_PER_SORT = 6, FOLD_FROM = 4 };

static const char signs[] = "+~->";
static const char *const participles[] = {"created", "updated", "deleted", "renamed",
                                          "in git",  "ignored", "held",    "hidden or denied"};
static const sb_style styles[] = {STYLE_GOOD,  STYLE_WARNING, STYLE_BAD,   STYLE_NAME,
                                  STYLE_FAINT, STYLE_FAINT,   STYLE_ALARM, STYLE_ALARM};

typedef struct {
    sb_output *out;
    size_t lines[SORT_COUNT];
    size_t left_out[SORT_COUNT];
} summary;

// The directory that holds some paths: the first `size` bytes of one of them.
typedef struct {
    const char *path;
    size_t size;
} holder;

// The changes of one sort under one top-level directory.
typedef struct {
    size_t count;
    holder here, origin; // the second is where renamed files were
    bool shown;
} bulk;

static bool is_set(const char *text)
{
    return text && *text;
}

static unsigned plain_sort_of(const sb_change_info *change)
{
    if (is_set(change->fold))
        return git_inner_path(change->path) ? SORT_GIT : SORT_IGNORED;
    return is_set(change->renamed_from) ? SORT_RENAMED : change->op;
}

static unsigned sort_of(const sb_change_info *change)
{
    return change->hidden || change->denied ? SORT_REFUSED : change->held ? SORT_HELD : plain_sort_of(change);
}

// Else the line of another change stands for it.
static bool has_line(const sb_change_info *change)
{
    return !is_set(change->renamed_to) && (!is_set(change->fold) || is_set(change->fold_summary));
}

const char *summary_rename(sb_arena *arena, const char *old, const char *new)
{
    size_t old_size = strlen(old), new_size = strlen(new), head = 0, tail = 0;
    for (size_t i = 0; old[i] && old[i] == new[i]; i++)
        head = old[i] == '/' ? i + 1 : head;
    for (size_t i = 1; head + i < SB_MIN(old_size, new_size) && old[old_size - i] == new[new_size - i]; i++)
        tail = old[old_size - i] == '/' ? i : tail;
    if (!head && !tail)
        return arena_format(arena, "%s => %s", old, new);
    return arena_format(arena, "%.*s{%.*s => %.*s}%s", (int)head, old, (int)(old_size - head - tail),
                        old + head, (int)(new_size - head - tail), new + head, old + old_size - tail);
}

void summary_show_marks(sb_output *out, const sb_change_info *change)
{
    if (change->op == OP_UPDATE && change->old_kind != OS_ABSENT && change->old_kind != change->kind)
        output_text(out, STYLE_FAINT, " (was a %s, now a %s)", kind_names[change->old_kind],
                    kind_names[change->kind]);
    else if (change->kind == OS_SYMLINK)
        output_text(out, STYLE_FAINT, " (symlink)");
    else if ((change->op == OP_UPDATE || is_set(change->renamed_from)) && change->old_mode != change->mode)
        output_text(out, STYLE_FAINT, " (mode %03o to %03o)", (unsigned)change->old_mode,
                    (unsigned)change->mode);
    if (change->hard_linked && change->op == OP_UPDATE)
        output_text(out, STYLE_FAINT, " (its other hard links keep the old content)");
    if (change->held)
        output_text(out, STYLE_ALARM, " (held)");
    if (change->hidden || change->denied)
        output_text(out, STYLE_ALARM, " (%s: cannot be committed)", change->hidden ? "hidden" : "denied");
}

void summary_show_change(sb_output *out, const sb_change_info *change)
{
    SB_SCOPED_ARENA arena = {0};
    if (is_set(change->renamed_from))
        output_text(out, styles[SORT_RENAMED], "  > %s",
                    summary_rename(&arena, change->renamed_from, change->path));
    else
        output_text(out, styles[change->op], "  %c %s%s", signs[change->op], change->path,
                    change->kind == OS_DIRECTORY ? "/" : "");
    if (is_set(change->renamed_from) && change->similarity < 100)
        output_text(out, STYLE_FAINT, " (and edited, %u%% the same)", (unsigned)change->similarity);
    if (change->binary)
        output_text(out, STYLE_FAINT, " (binary, %s)", text_size(&arena, change->size));
    if (change->op == OP_CREATE && change->kind == OS_FILE && change->mode & 0100 &&
        !is_set(change->renamed_from))
        output_text(out, STYLE_FAINT, " (executable)");
    summary_show_marks(out, change);
    output_break(out);
}

void summary_show_in_list(sb_output *out, const sb_change_info *change, bool all)
{
    if (is_set(change->fold) && !all) {
        if (is_set(change->fold_summary))
            output_line(out, STYLE_FAINT, "  * %s/ (%s)", change->fold, change->fold_summary);
    } else if (!is_set(change->renamed_to)) {
        summary_show_change(out, change);
    }
}

static void show_counts(sb_output *out, const size_t *counts)
{
    const char *separator = "";
    for (unsigned sort = 0; sort < SORT_COUNT; sort++) {
        if (!counts[sort])
            continue;
        output_text(out, STYLE_PLAIN, "%s", separator);
        output_text(out, styles[sort], "%zu %s", counts[sort], participles[sort]);
        separator = ", ";
    }
    output_break(out);
}

static void show_headline(sb_output *out, change_infos changes)
{
    size_t counts[SORT_COUNT] = {0}, total = 0;
    SB_EACH(change, changes) {
        total += !is_set(change->renamed_to);
        counts[plain_sort_of(change)] += !is_set(change->renamed_to);
        counts[SORT_HELD] += change->held;
        counts[SORT_REFUSED] += change->hidden || change->denied;
    }
    output_text(out, STYLE_STRONG, "ysb: %zu change%s: ", total, text_plural(total));
    show_counts(out, counts);
}

static bool has_room(summary *self, unsigned sort, size_t count)
{
    if (self->lines[sort]++ < LINES_PER_SORT)
        return true;
    self->left_out[sort] += count;
    return false;
}

static bool lies_in(const char *path, const char *directory, size_t size)
{
    return strncmp(path, directory, size) == 0 && (!path[size] || path[size] == '/');
}

static void widen(holder *self, const char *path, size_t first_size)
{
    if (!self->path)
        *self = (holder){path, first_size};
    while (self->size && !lies_in(path, self->path, self->size))
        while (--self->size && self->path[self->size] != '/') {
        }
}

static void add_to_bulk(bulk *self, const sb_change_info *change)
{
    size_t size = change->kind == OS_DIRECTORY ? strlen(change->path) : path_parent_size(change->path);
    self->count++;
    widen(&self->here, change->path, SB_MAX(size, strcspn(change->path, "/")));
    if (is_set(change->renamed_from))
        widen(&self->origin, change->renamed_from, path_parent_size(change->renamed_from));
}

static void show_bulk(summary *self, unsigned sort, bulk *folded)
{
    if (!folded->shown && has_room(self, sort, folded->count)) {
        output_text(self->out, styles[sort], "  %c ", signs[sort]);
        if (folded->origin.path)
            output_text(self->out, styles[sort], "%.*s%s... => ", (int)folded->origin.size,
                        folded->origin.path, folded->origin.size ? "/" : "");
        output_text(self->out, styles[sort], "%.*s/...", (int)folded->here.size, folded->here.path);
        output_line(self->out, STYLE_FAINT, " (%zu %s)", folded->count, participles[sort]);
    }
    folded->shown = true;
}

// The changes to one top-level entry and all below it.
static void show_tree(summary *self, change_infos tree)
{
    bulk bulks[SORT_RENAMED + 1] = {0};
    SB_EACH(change, tree)
        if (sort_of(change) <= SORT_RENAMED)
            add_to_bulk(&bulks[sort_of(change)], change);
    SB_EACH(change, tree) {
        unsigned sort = sort_of(change);
        if (sort <= SORT_RENAMED && bulks[sort].count >= FOLD_FROM)
            show_bulk(self, sort, &bulks[sort]);
        else if (has_room(self, sort, 1))
            summary_show_in_list(self->out, change, false);
    }
}

static void show_remarks(const summary *self, change_infos changes)
{
    size_t left_out = 0, linked = 0;
    for (unsigned sort = 0; sort < SORT_COUNT; sort++)
        left_out += self->left_out[sort];
    if (left_out) {
        output_text(self->out, STYLE_PLAIN, "  ... and %zu more: ", left_out);
        show_counts(self->out, self->left_out);
    }
    SB_EACH(change, changes)
        linked += change->hard_linked && change->op == OP_UPDATE;
    if (linked)
        output_line(self->out, STYLE_WARNING,
                    "  %zu replaced file%s other hard links, which keep the old content.", linked,
                    linked == 1 ? " has" : "s have");
}

static void show_folded(sb_output *out, change_infos changes)
{
    summary self = {.out = out};
    for (size_t first = 0, end = 0; first < changes.count; first = end) {
        const char *top = changes.items[first].path;
        while (end < changes.count && lies_in(changes.items[end].path, top, strcspn(top, "/")))
            end++;
        show_tree(&self, (change_infos){changes.items + first, end - first, 0});
    }
    show_remarks(&self, changes);
}

void summary_show(sb_output *out, change_infos changes)
{
    SB_SCOPED_ARENA arena = {0};
    change_infos lines = {0};
    show_headline(out, changes);
    SB_EACH(change, changes)
        if (has_line(change))
            SB_PUSH(&arena, &lines, *change);
    if (lines.count > SHORT_LIST) {
        show_folded(out, lines);
        return;
    }
    SB_EACH(change, lines)
        summary_show_in_list(out, change, false);
}
