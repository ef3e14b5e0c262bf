#include "fsreader/read/linked.h"

#include "common/base/text.h"
#include "common/os/stream.h"
#include "common/os/system.h"
#include "common/os/watch.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

// A chain of links may pass through places that are not watched.
#define FOLLOW_PERIOD (100 * SB_MILLISECOND)

struct ruled_link {
    const char *path;
    bool hidden;
};

typedef struct {
    os_entries entries;
    size_t next;
    size_t parent_path;
    rule_verdict verdict;
} level;

typedef struct {
    link_census *census;
    const sb_rules *rules;
    dir_trail trail;
    sb_buffer path;
    SB_LIST(level) levels;
} walk;

link_census census_new(void)
{
    return (link_census){.watch = OS_NONE, .hidden_watch = OS_NONE};
}

static SB_RESULT enter(walk *self, const char *name, rule_verdict verdict, size_t parent_path)
{
    link_census *census = self->census;
    sb_error error = trail_enter(&self->trail, name);
    // It has gone, or no read can get into it either.
    if (error_is(error, SB_NOT_FOUND) || error_is(error, SB_PERMISSION) || error_is(error, SB_CROSS_DEVICE)) {
        buffer_resize(&self->path, parent_path);
        return SB_OK;
    }
    SB_TRY(error);
    os_dir dir = trail_top(&self->trail);
    os_handle *watch = verdict & RULE_HIDDEN ? &census->hidden_watch : &census->watch;
    census->watched = census->watched && (*watch != OS_NONE || !os_watch_begin(watch)) &&
                      !os_watch_add(*watch, dir, &(int){0});

    SB_SCOPED_ARENA scratch = {0};
    sb_arena *arena = &self->trail.arena;
    os_entries all;
    level here = {.parent_path = parent_path, .verdict = verdict};
    SB_TRY(os_list(&scratch, dir, &all));
    SB_EACH(entry, all)
        if (entry->kind == OS_DIRECTORY || entry->kind == OS_SYMLINK)
            SB_PUSH(arena, &here.entries, (os_entry){arena_text(arena, entry->name), 0, entry->kind});
    SB_PUSH(arena, &self->levels, here);
    return SB_OK;
}

static SB_RESULT step(walk *self)
{
    level *here = &self->levels.items[self->levels.count - 1];
    if (here->next == here->entries.count) {
        self->levels.count--;
        buffer_resize(&self->path, here->parent_path);
        return trail_leave(&self->trail);
    }
    const os_entry *entry = &here->entries.items[here->next++];
    size_t parent_path = path_push(&self->path, entry->name);
    const char *path = buffer_text(&self->path);
    rule_verdict verdict = rules_step(self->rules, here->verdict, path, entry->kind == OS_DIRECTORY);
    // As in the survey: a package may be a link to the project's own sources, and a slot holds any link.
    bool counts = !(verdict & RULE_IN_PACKAGE) && !text_starts_with(path, PATH_RESERVED_PREFIX);
    if (counts && entry->kind == OS_DIRECTORY)
        return enter(self, entry->name, verdict, parent_path);
    sb_arena *arena = &self->census->arena;
    if (counts && verdict & (RULE_HIDDEN | RULE_SUSPECT))
        SB_PUSH(arena, &self->census->links,
                (struct ruled_link){arena_text(arena, path), verdict & RULE_HIDDEN});
    buffer_resize(&self->path, parent_path);
    return SB_OK;
}

static SB_RESULT find_links(link_census *census, const sb_site *site, const sb_rules *rules)
{
    arena_release(&census->arena);
    census->links = (__typeof__(census->links)){0};
    census->watched = census->follow_due = true;
    walk self = {census, rules, {.root = site->workspace}};
    sb_error error = enter(&self, "", 0, 0);
    while (!error && self.levels.count)
        error = step(&self);
    trail_release(&self.trail);
    buffer_release(&self.path);
    census->walk_due = error;
    return error;
}

static void follow_links(link_census *census, const sb_site *site)
{
    sb_arena *arena = &census->targets_arena;
    arena_release(arena);
    census->targets = (linked_targets){0};
    SB_EACH(link, census->links) {
        const char *named = path_join(arena, site->workspace_path, link->path), *real;
        const char *inside = os_resolve(arena, named, &real) ? NULL : path_below(site->workspace_path, real);
        if (inside && *inside)
            SB_PUSH(arena, &census->targets, (linked_target){inside, link->path, link->hidden});
    }
    census->followed_at = os_elapsed();
    census->follow_due = false;
}

typedef struct {
    link_census *census;
    const sb_rules *rules;
    bool any_name_counts;
} listener;

static void hear(void *context, int number, const char *name, os_report report)
{
    (void)number;
    const listener *self = context;
    if (report == OS_CHANGED)
        return;
    // A report names no directory, so the name is judged as if it were anywhere.
    SB_SCOPED_ARENA arena = {0};
    rule_verdict verdict = rules_step(self->rules, 0, name, false) |
                           rules_step(self->rules, RULE_IN_GIT, arena_format(&arena, ".git/%s", name), false);
    self->census->follow_due = true;
    self->census->walk_due |=
        report != OS_NEW_FILE || self->any_name_counts || verdict & (RULE_HIDDEN | RULE_SUSPECT);
}

static SB_RESULT take_reports(link_census *census, const sb_rules *rules)
{
    os_handle watches[] = {census->watch, census->hidden_watch};
    // Past this many, the workspace is changing faster than it can be followed.
    for (int rounds = 0, ready; rounds < 256; rounds++) {
        SB_TRY(os_wait_readable(watches, SB_COUNT(watches), 0, &ready));
        if (ready < 0)
            return SB_OK;
        SB_TRY(os_watch_take(watches[ready], hear,
                             &(listener){census, rules, ready == 1 || rules->barred.count}));
    }
    census->walk_due = true;
    return SB_OK;
}

sb_error census_refresh(link_census *census, const sb_site *site, const sb_rules *rules)
{
    if (!os_has_symlinks)
        return SB_OK;
    if (!census->watched || take_reports(census, rules) || census->walk_due)
        SB_TRY(find_links(census, site, rules));
    if (census->follow_due || (census->links.count && os_elapsed() - census->followed_at > FOLLOW_PERIOD))
        follow_links(census, site);
    return SB_OK;
}

void census_release(link_census *census)
{
    arena_release(&census->arena);
    arena_release(&census->targets_arena);
    os_close(&census->watch);
    os_close(&census->hidden_watch);
    *census = census_new();
}
