#include "fswriter/aliases.h"

#include "common/base/text.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

#define COARSEST_TIME (2 * SB_SECOND)

enum { HOPS_MAX = 40, PASSED_ON = RULE_HIDDEN | RULE_HELD | RULE_DENIED };

typedef struct {
    const char *name;
    rule_verdict verdict;
    bool changed; // it, or a directory above it, which may have been moved here
    size_t parent_path;
    sb_arena arena;
    os_entries entries;
    size_t next;
} level;

typedef struct {
    sb_arena *arena;
    const sb_site *site;
    const sb_rules *rules;
    int64_t since;
    alias_set *found;
    dir_trail trail;
    sb_buffer path;
    SB_LIST(level) levels;
} walk;

// Hop by hop, since the last link may dangle until the draft creates its target.
static const char *end_of(sb_arena *arena, const sb_site *site, const char *link)
{
    const char *at = path_join(arena, site->workspace_path, link), *target;
    for (int hops = 0; hops < HOPS_MAX && !os_read_link(arena, site->workspace, at, &target); hops++)
        at = site_resolve(arena, *target == '/' ? target : path_join(arena, path_parent(arena, at), target));
    return path_below(site->workspace_path, at);
}

static void add_link(const walk *self, rule_verdict verdict)
{
    const char *link = buffer_text(&self->path), *end = end_of(self->arena, self->site, link);
    if (!end || !*end)
        return;
    SCOPED_CURSOR cursor = cursor_at(self->site->workspace);
    os_dir parent;
    if (verdict & RULE_SUSPECT && !cursor_parent(&cursor, end, &parent) &&
        rules_find_secret_behind(parent, path_name(end), path_name(link)))
        verdict |= RULE_SECRET;
    SB_PUSH(self->arena, &self->found->targets, (alias_target){end, verdict & PASSED_ON});
}

static void add_file(const walk *self, const char *name, rule_verdict verdict)
{
    os_dir dir = trail_top(&self->trail);
    os_status status;
    if (!os_status_at(dir, name, &status) && status.links > 1 &&
        (verdict & RULE_HIDDEN || rules_find_secret(dir, name)))
        SB_PUSH(self->arena, &self->found->inodes, status.inode);
}

static SB_RESULT enter(walk *self, level inner)
{
    os_status status;
    SB_TRY(os_status_at(trail_top(&self->trail), inner.name, &status));
    inner.changed |= status.ctime >= self->since;
    // Two links mean that it has no subdirectory. Most directories have none, and cost only this look.
    if (!inner.changed && status.links == 2)
        return SB_OK;
    SB_TRY(trail_enter(&self->trail, inner.name));
    inner.changed &= self->levels.count > 0; // the root cannot have been moved here
    SB_PUSH(&self->trail.arena, &self->levels, inner);
    level *here = &self->levels.items[self->levels.count - 1];
    return os_list(&here->arena, trail_top(&self->trail), &here->entries);
}

static SB_RESULT visit(walk *self, level here, const os_entry *entry, size_t parent_path)
{
    const char *path = buffer_text(&self->path);
    rule_verdict verdict = rules_step(self->rules, here.verdict, path, entry->kind == OS_DIRECTORY);
    if (verdict & RULE_IN_PACKAGE || text_starts_with(entry->name, PATH_RESERVED_PREFIX) ||
        (verdict & RULE_IN_GIT && text_equal(entry->name, "objects")))
        return SB_OK;
    if (entry->kind == OS_SYMLINK)
        verdict |= rules_step(self->rules, here.verdict, path, true) & (RULE_HIDDEN | RULE_DENIED);
    if (entry->kind == OS_SYMLINK && verdict & (PASSED_ON | RULE_SUSPECT))
        add_link(self, verdict);
    if (entry->kind == OS_FILE && verdict & (RULE_HIDDEN | RULE_SUSPECT))
        add_file(self, entry->name, verdict);
    if (entry->kind != OS_DIRECTORY)
        return SB_OK;
    sb_error error = enter(self, (level){entry->name, verdict, here.changed, parent_path});
    return error_unless(error_unless(error, SB_PERMISSION), SB_NOT_FOUND);
}

static SB_RESULT step(walk *self)
{
    size_t depth = self->levels.count;
    level *here = &self->levels.items[depth - 1];
    if (here->next == here->entries.count) {
        buffer_resize(&self->path, here->parent_path);
        arena_release(&here->arena);
        self->levels.count--;
        return trail_leave(&self->trail);
    }
    const os_entry *entry = &here->entries.items[here->next++];
    size_t parent_path = path_push(&self->path, entry->name);
    SB_TRY(visit(self, *here, entry, parent_path));
    if (self->levels.count == depth)
        buffer_resize(&self->path, parent_path);
    return SB_OK;
}

static SB_RESULT search(sb_arena *arena, const sb_site *site, const sb_policy *policy, int64_t since,
                        alias_set *found)
{
    sb_rules rules = rules_build(arena, policy);
    walk self = {arena, site, &rules, since, found, .trail.root = site->workspace};
    sb_error error = enter(&self, (level){"."});
    while (!error && self.levels.count)
        error = step(&self);
    SB_EACH(each, self.levels)
        arena_release(&each->arena);
    trail_release(&self.trail);
    buffer_release(&self.path);
    return error;
}

static bool adds_nothing(sb_texts known, sb_texts patterns)
{
    bool same = known.count == patterns.count;
    for (size_t i = 0; same && i < known.count; i++)
        same = text_equal(known.items[i], patterns.items[i]);
    return same || !patterns.count;
}

// The drafter watched the workspace until the run ended, which for such a draft was a moment ago. Between the
// runs of a named one, nobody watches.
static bool comes_straight_from_run(const sb_draft *draft)
{
    os_status sealed, kept;
    return draft->checkpoints.count == 1 && !os_status_at(draft->dir, CHANGE_SET_NAME, &sealed) &&
           sealed.mtime > os_now() - SB_SECOND && !os_status_at(draft->dir, DRAFT_FLUSHED, &kept) &&
           kept.kind == OS_ABSENT;
}

sb_error aliases_find(sb_arena *arena, const sb_site *site, const sb_draft *draft, const sb_policy *given,
                      alias_set *found)
{
    const sb_policy *stored = &draft->header.policy;
    if (!comes_straight_from_run(draft))
        SB_TRY(search(arena, site, stored, draft->header.info.created - COARSEST_TIME, found));
    if (adds_nothing(stored->hidden, given->hidden) && adds_nothing(stored->denied, given->denied) &&
        adds_nothing(given->exempt, stored->exempt))
        return SB_OK;
    return search(arena, site, given, INT64_MIN, found);
}

rule_verdict aliases_judge(const alias_set *aliases, const sb_change *change)
{
    rule_verdict verdict = 0;
    SB_EACH(target, aliases->targets)
        if (path_below(target->path, change->path))
            verdict |= target->verdict;
    SB_EACH(inode, aliases->inodes)
        if (change->before.kind == OS_FILE && change->before.inode == *inode)
            verdict |= RULE_SECRET;
    return verdict;
}
