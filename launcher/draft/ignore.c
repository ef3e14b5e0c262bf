#include "launcher/draft/ignore.h"

#include "common/paths/path.h"
#include "common/paths/pattern.h"
#include "common/store/content.h"
#include "common/store/tree.h"
#include "launcher/draft/named/earlier.h"
#include "launcher/draft/named/named.h"

#include <string.h>

#define SIZE_MAX_READ (256 * SB_KIB)

// One directory on the way to the present change.
typedef struct {
    size_t path_size;
    bool ignored;
    pattern_list patterns;
    size_t outer_list; // the nearest level above with patterns, plus one
} level;

typedef struct {
    sb_arena *arena;
    const open_run *run;
    parent_cursor content;
    parent_cursor earlier;
    parent_cursor workspace;
    sb_buffer path;
    SB_LIST(level) levels;
} walk;

// An unreadable list covers nothing, which only gives its files the present time.
static pattern_list read_patterns(walk *self)
{
    SB_SCOPED_BUFFER text = {0};
    pattern_list patterns = {0};
    size_t size = path_push(&self->path, IGNORE_FILE);
    const char *path = buffer_text(&self->path);
    parent_cursor *cursor = change_find(self->run->draft.changes, path) ? &self->content
                            : earlier_find(self->run->earlier, path)    ? &self->earlier
                                                                        : &self->workspace;
    os_dir dir;
    if (!cursor_parent(cursor, path, &dir) && !content_load(dir, IGNORE_FILE, SIZE_MAX_READ, &text))
        patterns_add_lines(self->arena, &patterns, buffer_bytes(&text));
    buffer_resize(&self->path, size);
    return patterns;
}

static size_t nearest_list(const walk *self)
{
    const level *top = &self->levels.items[self->levels.count - 1];
    return top->patterns.count ? self->levels.count : top->outer_list;
}

static bool is_ignored(const walk *self, const char *path, bool is_directory)
{
    if (self->levels.items[self->levels.count - 1].ignored)
        return true;
    for (size_t at = nearest_list(self); at; at = self->levels.items[at - 1].outer_list) {
        const level *each = &self->levels.items[at - 1];
        pattern_verdict verdict =
            patterns_match(&each->patterns, path + each->path_size + (each->path_size > 0), is_directory);
        if (verdict != PATTERN_SILENT)
            return verdict == PATTERN_MATCHES;
    }
    return false;
}

static void move_to_parent_of(walk *self, const char *path)
{
    while (!path_below(buffer_text(&self->path), path))
        buffer_resize(&self->path, self->levels.items[--self->levels.count - 1].path_size);
    for (const char *slash = path + self->path.size; *slash && (slash = strchr(slash + 1, '/'));) {
        buffer_add(&self->path, path + self->path.size, (size_t)(slash - path) - self->path.size);
        level inner = {
            self->path.size, is_ignored(self, buffer_text(&self->path), true), {0}, nearest_list(self)};
        if (!inner.ignored)
            inner.patterns = read_patterns(self);
        SB_PUSH(self->arena, &self->levels, inner);
    }
}

sb_error ignore_mark(os_dir workspace, const open_run *run, change_list changes)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir content = OS_NONE;
    SB_TRY(os_open_beneath(run->draft.dir, DRAFT_CONTENT, &content));
    walk self = {&arena, run, cursor_at(content), cursor_at(run->named ? run->named->content : OS_NONE),
                 cursor_at(workspace)};
    SB_PUSH(&arena, &self.levels, (level){.patterns = read_patterns(&self)});
    SB_EACH(change, changes) {
        move_to_parent_of(&self, change->path);
        change->ignored = is_ignored(&self, change->path, change_describe(change).kind == OS_DIRECTORY);
    }
    cursor_release(&self.content);
    cursor_release(&self.earlier);
    cursor_release(&self.workspace);
    buffer_release(&self.path);
    return SB_OK;
}
