#include "common/store/draft_limits.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/paths/policy.h"
#include "common/store/tree.h"

#include <string.h>

typedef struct {
    sb_arena *arena;
    const sb_policy *policy;
    int64_t since; // what was last changed before this does not count
    os_dir workspace;
    const char *place; // what the top of the walk is in the workspace
    sb_buffer path;    // from the top's own name
    draft_usage usage;
    sb_denial verdict;
} measurement;

sb_denial limits_passed(sb_arena *arena, const char *key, uint64_t limit)
{
    return policy_limit_passed(arena, "the run's changes were dropped", key, limit);
}

sb_denial limits_count(sb_arena *arena, const sb_policy *policy, draft_usage *usage, uint64_t size)
{
    usage->bytes += size;
    if (size > policy->file_bytes)
        return limits_passed(arena, "fileBytes", policy->file_bytes);
    if (usage->bytes > policy->draft_bytes)
        return limits_passed(arena, "draftBytes", policy->draft_bytes);
    if (++usage->entries > policy->draft_entries)
        return limits_passed(arena, "draftEntries", policy->draft_entries);
    return (sb_denial){0};
}

sb_error limits_refuse(const sb_denial *denial)
{
    return error_remedy(error_new(SB_LIMIT, "%s", denial->message), "%s", denial->remedy);
}

// When git stores an object that it has already, it touches the pack, and an overlay copies all of that.
static bool is_touched_pack(const measurement *self, const char *name, uint64_t size)
{
    if (!text_starts_with(name, "pack-"))
        return false;
    SB_SCOPED_ARENA arena = {0};
    SCOPED_CURSOR cursor = cursor_at(self->workspace);
    const char *below = memchr(self->path.data, '/', self->path.size);
    size_t length = below ? self->path.size - (size_t)(++below - (const char *)self->path.data) : 0;
    const char *path =
        path_join(&arena, path_join(&arena, self->place, arena_copy(&arena, below ?: "", length)), name);
    os_dir parent;
    os_status real;
    return git_store_owner(path) && (self->workspace == OS_NONE ||
                                     (!cursor_status(&cursor, path, &parent, &real) && real.size == size));
}

static SB_RESULT leave_directory(void *context, os_dir dir, const char *name)
{
    (void)dir, (void)name;
    measurement *self = context;
    buffer_resize(&self->path, path_parent_size(buffer_text(&self->path)));
    return SB_OK;
}

static SB_RESULT count_entry(void *context, os_dir dir, const os_entry *entry, bool *enter)
{
    measurement *self = context;
    os_status status;
    SB_TRY(os_status_at(dir, entry->name, &status));
    *enter = status.kind == OS_DIRECTORY && (status.mode & 0500) == 0500;
    if (*enter)
        path_push(&self->path, entry->name);
    // A directory may be there only to hold a change; sealing counts those that are changes themselves.
    if (status.kind != OS_DIRECTORY && status.ctime >= self->since &&
        !is_touched_pack(self, entry->name, status.size))
        self->verdict = limits_count(self->arena, self->policy, &self->usage, status.size);
    return self->verdict.code ? limits_refuse(&self->verdict) : SB_OK;
}

static SB_RESULT measure_tree(measurement *self, os_dir dir, const char *name, const char *place)
{
    self->place = place;
    buffer_resize(&self->path, 0);
    return tree_walk(dir, name, &(tree_visitor){self, count_entry, leave_directory});
}

// Beside the view, a launcher may keep the run's home and temporary files.
static SB_RESULT measure_copy(measurement *self, os_dir copy)
{
    SB_SCOPED_ARENA arena = {0};
    os_entries entries;
    SB_TRY(os_list(&arena, copy, &entries));
    SB_EACH(entry, entries)
        if (entry->kind == OS_DIRECTORY)
            SB_TRY(error_unless(measure_tree(self, copy, entry->name, ""), SB_NOT_FOUND));
    return SB_OK;
}

sb_denial limits_measure_in(sb_arena *arena, const sb_draft *draft, os_dir workspace, os_dir copy,
                            int64_t filled)
{
    measurement self = {arena, &draft->header.policy, copy == OS_NONE ? INT64_MIN : filled, workspace};
    sb_ignore(copy != OS_NONE ? measure_copy(&self, copy)
                              : measure_tree(&self, draft->dir, DRAFT_CONTENT, ""));
    // Otherwise a package cache would be a way to fill the disk.
    OS_SCOPED os_dir scratch = OS_NONE;
    if (!self.verdict.code && !os_open_beneath(draft->dir, DRAFT_SCRATCH, &scratch))
        sb_ignore(measure_tree(&self, scratch, DRAFT_CACHES, DRAFT_CACHES));
    if (!self.verdict.code && scratch != OS_NONE)
        sb_ignore(measure_tree(&self, scratch, DRAFT_GIT_LAYER, GIT_DIR));
    buffer_release(&self.path);
    return self.verdict;
}
