#include "launcher/draft/git/indexes.h"

#include "common/base/text.h"
#include "common/git/index.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/tree.h"

enum { HELD_MAX = 64, DEPTH_MAX = 16 };

typedef struct {
    sb_arena *arena;
    const sb_survey *survey;
    parent_cursor workspace;
    held_indexes *held;
} search;

static void hold(search *self, const char *path, const listed_entry *entry)
{
    OS_SCOPED os_file file = OS_NONE;
    os_dir parent;
    os_status status;
    if (!cursor_parent(&self->workspace, path, &parent) && !os_open_file(parent, "index", &file, &status) &&
        survey_still_holds(self->survey, entry, &status))
        SB_PUSH(self->arena, self->held, (held_index){path, os_take(&file), state_of(&status)});
}

static void hold_in(search *self, const survey_dir *dir, const char *path, int depth)
{
    if (!dir || dir->covered || depth > DEPTH_MAX || self->held->count == HELD_MAX)
        return;
    const listed_entry *index = survey_find(dir, "index");
    bool is_git_directory = survey_find(dir, "HEAD");
    if (index && is_git_directory)
        hold(self, path_join(self->arena, path, "index"), index);
    for (size_t i = 0; i < dir->listing->directories; i++) {
        const char *name = listing_name(dir->listing, &dir->listing->entries[i]);
        if (!is_git_directory || text_equal(name, "modules") || text_equal(name, "worktrees"))
            hold_in(self, &dir->children[i], path_join(self->arena, path, name), depth + 1);
    }
}

void indexes_hold(sb_arena *arena, const sb_survey *survey, const sb_site *site, held_indexes *held)
{
    search self = {arena, survey, cursor_at(site->workspace), held};
    const survey_dir *root = survey->dirs.items[0];
    hold_in(&self, survey_child(root, survey_find(root, GIT_DIR)), GIT_DIR, 0);
    cursor_release(&self.workspace);
}

static sb_digest entries_of_held(held_index *index)
{
    OS_SCOPED os_file file = os_take(&index->file);
    os_status status;
    if (file == OS_NONE)
        return index->entries;
    sb_digest entries = git_index_digest_file(file);
    if (!os_status_of(file, &status) && state_is_unchanged(&index->state, &status))
        index->entries = entries;
    return index->entries;
}

void indexes_read(held_indexes held)
{
    SB_EACH(index, held)
        entries_of_held(index);
}

void indexes_release(held_indexes held)
{
    SB_EACH(index, held)
        os_close(&index->file);
}

static sb_digest entries_at(os_dir dir, os_status *status)
{
    OS_SCOPED os_file file = OS_NONE;
    return dir == OS_NONE || os_open_file(dir, "index", &file, status) ? (sb_digest){0}
                                                                       : git_index_digest_file(file);
}

static sb_bytes keep(sb_arena *arena, sb_digest digest)
{
    return (sb_bytes){arena_copy(arena, digest.bytes, digest.size), digest.size};
}

static void examine_old(sb_arena *arena, held_indexes held, os_dir dir, const char *path, sb_change *change)
{
    os_status now;
    sb_bytes present = keep(arena, entries_at(dir, &now));
    if (!change->stale && present.size && state_is_unchanged(&change->before, &now)) {
        change->before.entries = present;
        return;
    }
    SB_EACH(index, held) {
        if (!text_equal(index->path, path))
            continue;
        sb_bytes original = keep(arena, entries_of_held(index));
        bool refreshed = present.size && bytes_equal(original, present);
        change->before = refreshed ? state_of(&now) : index->state;
        change->before.entries = original;
        change->stale = !refreshed;
    }
}

void indexes_examine(sb_arena *arena, held_indexes held, os_dir workspace_dir, os_dir draft_dir,
                     const char *path, sb_change *change)
{
    if (change->before.kind == OS_FILE)
        examine_old(arena, held, workspace_dir, path, change);
    if (change->after.kind == OS_FILE)
        change->after.entries = keep(arena, entries_at(draft_dir, &(os_status){OS_ABSENT}));
}
