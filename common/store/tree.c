#include "common/store/tree.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"

#include <string.h>

enum { OPEN_LEVELS = 32 };

static bool crosses_mounts;

void tree_cross_mounts(void)
{
    crosses_mounts = true;
}

static SB_RESULT open_below(os_dir dir, const char *path, os_dir *opened)
{
    return crosses_mounts ? os_open_mounted(dir, path, opened) : os_open_beneath(dir, path, opened);
}

struct trail_level {
    os_dir dir;
    uint64_t inode; // noted when the handle is closed
    int64_t birth;
    bool is_root; // entered as "."
};

static struct {
    os_dir root, branch;
} graft = {OS_NONE, OS_NONE};

void tree_graft(os_dir root, os_dir branch)
{
    graft.root = branch == OS_NONE ? OS_NONE : root;
    graft.branch = branch;
}

void tree_follow_graft(os_dir *root, const char **path)
{
    const char *rest = *root == graft.root && *root != OS_NONE ? path_below(GIT_DIR, *path) : NULL;
    if (rest) {
        *root = graft.branch;
        *path = rest;
    }
}

sb_error tree_open(os_dir root, const char *path, os_dir *opened)
{
    tree_follow_graft(&root, &path);
    return open_below(root, path, opened);
}

size_t tree_find_mount(os_dir root, const char *path)
{
    OS_SCOPED os_dir reached = OS_NONE;
    const char *rest = path;
    size_t size = 0;
    tree_follow_graft(&root, &rest);
    if (!*rest || !error_is(os_open_beneath(root, rest, &reached), SB_CROSS_DEVICE))
        return 0;
    for (const char *end; *rest; rest = end + (*end == '/')) {
        SB_SCOPED_ARENA arena = {0};
        OS_SCOPED os_dir above = os_take(&reached);
        os_status status;
        end = rest + strcspn(rest, "/");
        if (os_open_mounted(root, arena_copy(&arena, rest, (size_t)(end - rest)), &reached) ||
            os_status_of(reached, &status))
            break;
        size = status.mounted ? (size_t)(end - path) : size;
        root = reached;
    }
    return size;
}

static bool is_at_root(const dir_trail *trail)
{
    return !trail->levels.count || trail->levels.items[trail->levels.count - 1].is_root;
}

bool trail_is_at_graft(const dir_trail *trail, const char *name)
{
    return trail->root == graft.root && is_at_root(trail) && text_equal(name, GIT_DIR);
}

sb_error trail_status(const dir_trail *trail, const char *name, os_status *status)
{
    return trail_is_at_graft(trail, name) ? os_status_of(graft.branch, status)
                                          : os_status_at(trail_top(trail), name, status);
}

os_dir trail_top(const dir_trail *trail)
{
    return trail->levels.count ? trail->levels.items[trail->levels.count - 1].dir : trail->root;
}

sb_error trail_enter(dir_trail *trail, const char *name)
{
    size_t depth = trail->levels.count;
    struct trail_level *far = depth >= OPEN_LEVELS ? &trail->levels.items[depth - OPEN_LEVELS] : NULL;
    // A root is not the `..` of its graft.
    if (far && far->dir != OS_NONE && !far->is_root) {
        os_status status;
        SB_TRY(os_status_of(far->dir, &status));
        os_close(&far->dir);
        *far = (struct trail_level){OS_NONE, status.inode, status.birth};
    }
    os_dir entered;
    bool is_root = is_at_root(trail) && text_equal(name, ".");
    if (trail_is_at_graft(trail, name))
        SB_TRY(os_open_beneath(graft.branch, "", &entered));
    else
        SB_TRY(open_below(trail_top(trail), name, &entered));
    SB_PUSH(&trail->arena, &trail->levels, (struct trail_level){.dir = entered, .is_root = is_root});
    return SB_OK;
}

sb_error trail_leave(dir_trail *trail)
{
    OS_SCOPED os_dir left = trail->levels.items[--trail->levels.count].dir;
    if (trail_top(trail) != OS_NONE)
        return SB_OK;
    struct trail_level *level = &trail->levels.items[trail->levels.count - 1];
    os_status status;
    SB_TRY(os_open_above(left, &level->dir));
    SB_TRY(os_status_of(level->dir, &status));
    if (status.inode != level->inode || status.birth != level->birth)
        return error_new(SB_BUSY, "a directory was moved while it was being read");
    return SB_OK;
}

void trail_release(dir_trail *trail)
{
    SB_EACH(level, trail->levels)
        os_close(&level->dir);
    arena_release(&trail->arena);
    *trail = (dir_trail){.root = trail->root};
}

parent_cursor cursor_at(os_dir root)
{
    return (parent_cursor){.root = root, .open = OS_NONE};
}

sb_error cursor_parent(parent_cursor *cursor, const char *path, os_dir *parent)
{
    sb_bytes wanted = {(const uint8_t *)path, path_parent_size(path)};
    *parent = OS_NONE;
    if (wanted.size && (cursor->open == OS_NONE || !bytes_equal(wanted, buffer_bytes(&cursor->path)))) {
        os_close(&cursor->open);
        buffer_resize(&cursor->path, 0);
        buffer_add(&cursor->path, wanted.data, wanted.size);
        SB_TRY(tree_open(cursor->root, buffer_text(&cursor->path), &cursor->open));
    }
    *parent = wanted.size ? cursor->open : cursor->root;
    return SB_OK;
}

sb_error cursor_status(parent_cursor *cursor, const char *path, os_dir *parent, os_status *status)
{
    *status = (os_status){OS_ABSENT};
    SB_TRY(error_unless(cursor_parent(cursor, path, parent), SB_NOT_FOUND));
    return *parent == OS_NONE ? SB_OK : os_status_at(*parent, *path ? path_name(path) : ".", status);
}

void cursor_release(parent_cursor *cursor)
{
    os_close(&cursor->open);
    buffer_release(&cursor->path);
}

typedef struct {
    sb_arena arena;
    const char *name;
    os_entries entries;
    size_t next;
} walk_level;

typedef struct {
    const tree_visitor *visitor;
    dir_trail trail;
    SB_LIST(walk_level) levels;
} walk;

static SB_RESULT arrive(walk *self, const os_entry *entry)
{
    bool enter = false;
    SB_TRY(self->visitor->arrive(self->visitor->context, trail_top(&self->trail), entry, &enter));
    if (!enter)
        return SB_OK;
    SB_TRY(trail_enter(&self->trail, entry->name));
    SB_PUSH(&self->trail.arena, &self->levels, (walk_level){.name = entry->name});
    walk_level *level = &self->levels.items[self->levels.count - 1];
    return os_list(&level->arena, trail_top(&self->trail), &level->entries);
}

static SB_RESULT step(walk *self)
{
    walk_level *level = &self->levels.items[self->levels.count - 1];
    if (level->next < level->entries.count)
        return arrive(self, &level->entries.items[level->next++]);
    arena_release(&level->arena);
    self->levels.count--;
    SB_TRY(trail_leave(&self->trail));
    return self->visitor->leave
               ? self->visitor->leave(self->visitor->context, trail_top(&self->trail), level->name)
               : SB_OK;
}

sb_error tree_walk(os_dir dir, const char *name, const tree_visitor *visitor)
{
    walk self = {visitor, {.root = dir}};
    sb_error error = arrive(&self, &(os_entry){name, 0, OS_DIRECTORY});
    while (!error && self.levels.count)
        error = step(&self);
    SB_EACH(level, self.levels)
        arena_release(&level->arena);
    trail_release(&self.trail);
    return error;
}

static SB_RESULT remove_or_open_up(void *context, os_dir dir, const os_entry *entry, bool *enter)
{
    (void)context;
    os_status status = {entry->kind};
    if (entry->kind == OS_DIRECTORY)
        SB_TRY(os_status_at(dir, entry->name, &status));
    *enter = status.kind == OS_DIRECTORY && !status.mounted;
    if (!*enter)
        return status.kind == OS_ABSENT ? SB_OK : os_remove(dir, entry->name, status.kind);
    return (status.mode & 0700) == 0700 ? SB_OK : os_set_mode_at(dir, entry->name, 0700);
}

static SB_RESULT remove_emptied(void *context, os_dir dir, const char *name)
{
    (void)context;
    return os_remove(dir, name, OS_DIRECTORY);
}

sb_error tree_remove(os_dir dir, const char *name)
{
    return tree_walk(dir, name, &(tree_visitor){NULL, remove_or_open_up, remove_emptied});
}
