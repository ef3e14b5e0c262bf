#include "fsreader/read/linked.h"

#include "common/base/text.h"
#include "common/git/includes.h"
#include "common/git/layout.h"
#include "common/os/system.h"
#include "common/os/watch.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

#include <inttypes.h>

// A chain of links may pass through places that are not watched.
#define FOLLOW_PERIOD (100 * SB_MILLISECOND)

enum { PATCHES_MIN = 1024 };

struct ruled_link {
    const char *path;
    bool hidden;
};

struct watched_dir {
    const char *path;
    rule_verdict verdict;
};

typedef struct {
    os_entries entries;
    size_t next;
    size_t parent_path;
    rule_verdict verdict;
} level;

typedef struct {
    link_census *census;
    const sb_site *site;
    const sb_rules *rules;
    dir_trail trail;
    sb_buffer path;
    SB_LIST(level) levels;
} walk;

link_census census_new(void)
{
    return (link_census){.watch = OS_NONE};
}

static const char *keep_path(walk *self)
{
    link_census *census = self->census;
    census->patches -= census->patches > 0;
    return arena_text(&census->arena, buffer_text(&self->path));
}

// One that has moved keeps its number, and so gets its new path here.
static void watch_directory(walk *self, rule_verdict verdict)
{
    link_census *census = self->census;
    int number;
    census->current = census->current && !os_watch_add(census->watch, trail_top(&self->trail), &number);
    if (!census->current)
        return;
    while (census->dirs.count <= (size_t)number)
        SB_PUSH(&census->arena, &census->dirs, (struct watched_dir){0});
    census->dirs.items[number] = (struct watched_dir){keep_path(self), verdict};
}

static const char *mount_name(sb_arena *arena, const char *path, const os_status *status)
{
    return arena_format(arena, "%" PRIu64 " %" PRIu64 " %" PRId64 " %s", status->device, status->inode,
                        status->birth, path);
}

static void note_mount(walk *self)
{
    link_census *census = self->census;
    os_status status;
    if (self->path.size && !os_status_of(trail_top(&self->trail), &status) && status.mounted)
        SB_PUSH(&census->arena, &census->mounts,
                mount_name(&census->arena, buffer_text(&self->path), &status));
}

static SB_RESULT enter(walk *self, const char *name, rule_verdict verdict, size_t parent_path)
{
    sb_error error = trail_enter(&self->trail, name);
    if (error_is(error, SB_PERMISSION) && !texts_include(self->census->closed, buffer_text(&self->path)))
        SB_PUSH(&self->census->arena, &self->census->closed, keep_path(self));
    // It has gone, or no read can get into it either.
    if (error_is(error, SB_NOT_FOUND) || error_is(error, SB_PERMISSION)) {
        buffer_resize(&self->path, parent_path);
        return SB_OK;
    }
    SB_TRY(error);
    watch_directory(self, verdict);
    note_mount(self);

    SB_SCOPED_ARENA scratch = {0};
    sb_arena *arena = &self->trail.arena;
    os_entries all;
    level here = {.parent_path = parent_path, .verdict = verdict};
    SB_TRY(os_list(&scratch, trail_top(&self->trail), &all));
    SB_EACH(entry, all)
        if (entry->kind == OS_DIRECTORY || entry->kind == OS_SYMLINK || git_may_include(entry->name))
            SB_PUSH(arena, &here.entries, (os_entry){arena_text(arena, entry->name), 0, entry->kind});
    SB_PUSH(arena, &self->levels, here);
    return SB_OK;
}

// As in the survey: a package may be a link to the project's own sources, and a slot holds any link.
static bool counts(const char *path, rule_verdict verdict)
{
    return !(verdict & RULE_IN_PACKAGE) && path_is_valid(path);
}

static bool is_ruled(const char *path, rule_verdict verdict)
{
    return counts(path, verdict) && verdict & (RULE_HIDDEN | RULE_SUSPECT);
}

static void add_link(walk *self, rule_verdict verdict)
{
    SB_PUSH(&self->census->arena, &self->census->links,
            (struct ruled_link){keep_path(self), verdict & RULE_HIDDEN});
}

static void note_config(walk *self, rule_verdict verdict)
{
    link_census *census = self->census;
    const char *path = buffer_text(&self->path);
    if (verdict & RULE_SUSPECT && git_may_include(path_name(path)) && !texts_include(census->configs, path))
        SB_PUSH(&census->arena, &census->configs, keep_path(self));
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
    if (entry->kind == OS_DIRECTORY && counts(path, verdict))
        return enter(self, entry->name, verdict, parent_path);
    note_config(self, verdict);
    if (entry->kind == OS_SYMLINK && is_ruled(path, verdict))
        add_link(self, verdict);
    buffer_resize(&self->path, parent_path);
    return SB_OK;
}

// From the directory at the walk's path down.
static SB_RESULT walk_tree(walk *self, rule_verdict verdict)
{
    self->trail.root = self->site->workspace;
    self->levels = (__typeof__(self->levels)){0};
    sb_error error = enter(self, buffer_text(&self->path), verdict, 0);
    while (!error && self->levels.count)
        error = step(self);
    trail_release(&self->trail);
    self->census->current &= !error;
    return error;
}

static SB_RESULT walk_afresh(walk *self)
{
    link_census *census = self->census;
    census_release(census);
    census->current = !os_watch_begin(&census->watch);
    buffer_resize(&self->path, 0);
    SB_TRY(walk_tree(self, 0));
    census->patches = census->dirs.count + census->links.count + PATCHES_MIN;
    // The drafter and the person's editor need watches too.
    if (!census->current)
        os_close(&census->watch);
    return SB_OK;
}

static void hear(void *context, int number, const char *name, os_report report)
{
    walk *self = context;
    link_census *census = self->census;
    census->current &= report != OS_REPORTS_LOST && census->patches;
    if (!census->current || (size_t)number >= census->dirs.count || !census->dirs.items[number].path ||
        !*name)
        return;
    struct watched_dir dir = census->dirs.items[number];
    buffer_resize(&self->path, 0);
    buffer_add_text(&self->path, dir.path);
    path_push(&self->path, name);
    const char *path = buffer_text(&self->path);
    bool is_directory =
        report == OS_NEW_DIRECTORY || (report == OS_CHANGED && texts_include(census->closed, path));
    // A link that is removed or replaced is reported as any change is.
    census->follow_at = 0;
    if (report == OS_CHANGED && !is_directory)
        return;
    rule_verdict verdict = rules_step(self->rules, dir.verdict, path, is_directory);
    SCOPED_CURSOR cursor = cursor_at(self->site->workspace);
    os_dir parent;
    os_status status;
    note_config(self, verdict);
    if (is_directory && counts(path, verdict))
        sb_ignore(walk_tree(self, verdict));
    else if (is_ruled(path, verdict) && !cursor_status(&cursor, path, &parent, &status) &&
             status.kind == OS_SYMLINK)
        add_link(self, verdict);
}

// What is suspect in a git directory is a configuration already, and is read without its credentials.
static void follow_includes(link_census *census, const sb_site *site, const sb_rules *rules)
{
    sb_arena *arena = &census->targets_arena;
    sb_texts included = {site->caller_configs.items, site->caller_configs.count};
    SB_EACH(config, site->caller_configs)
        git_includes_add(arena, site, *config, &included);
    // The walk does not list this one if the policy exempts it, and where there are no symlinks there is no
    // walk.
    if (!texts_include(census->configs, GIT_DIR "/config"))
        git_includes_add(arena, site, GIT_DIR "/config", &included);
    SB_EACH(config, census->configs)
        git_includes_add(arena, site, *config, &included);
    SB_EACH(path, included) {
        rule_verdict verdict = rules_judge(rules, *path, false);
        if (!(verdict & RULE_EXEMPT) && !(verdict & RULE_IN_GIT && verdict & RULE_SUSPECT))
            SB_PUSH(arena, &census->targets, (linked_target){*path});
    }
}

// One that has since become an ordinary file leads to itself, and is left to its own name.
static void follow_links(link_census *census, const sb_site *site, const sb_rules *rules)
{
    sb_arena *arena = &census->targets_arena;
    arena_release(arena);
    census->targets = (linked_targets){0};
    SB_EACH(link, census->links) {
        const char *named = path_join(arena, site->workspace_path, link->path), *real;
        const char *inside = os_resolve(arena, named, &real) ? NULL : path_below(site->workspace_path, real);
        if (inside && *inside && !text_equal(inside, link->path))
            SB_PUSH(arena, &census->targets, (linked_target){inside, link->path, link->hidden});
    }
    follow_includes(census, site, rules);
    census->follow_at = os_elapsed() + FOLLOW_PERIOD;
}

void census_expect(link_census *census, const sb_rules *rules, const char *mount, os_dir mounted)
{
    SB_SCOPED_ARENA arena = {0};
    os_status status;
    if (census->current && counts(mount, rules_judge(rules, mount, true)))
        census->current = !os_status_of(mounted, &status) &&
                          texts_include(census->mounts, mount_name(&arena, mount, &status));
}

sb_error census_refresh(link_census *census, const sb_site *site, const sb_rules *rules)
{
    if (!os_has_symlinks) {
        follow_links(census, site, rules);
        return SB_OK;
    }
    walk self = {census, site, rules};
    if (census->current && os_watch_take(census->watch, hear, &self))
        census->current = false;
    sb_error error = census->current ? SB_OK : walk_afresh(&self);
    buffer_release(&self.path);
    if (os_elapsed() >= census->follow_at)
        follow_links(census, site, rules);
    return error;
}

void census_release(link_census *census)
{
    arena_release(&census->arena);
    arena_release(&census->targets_arena);
    os_close(&census->watch);
    *census = census_new();
}
