#include "common/store/draft_limits.h"

#include "common/paths/policy.h"
#include "common/store/tree.h"

typedef struct {
    sb_arena *arena;
    const sb_policy *policy;
    int64_t since; // what was last changed before this does not count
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

static SB_RESULT count_entry(void *context, os_dir dir, const os_entry *entry, bool *enter)
{
    measurement *self = context;
    os_status status;
    SB_TRY(os_status_at(dir, entry->name, &status));
    *enter = status.kind == OS_DIRECTORY && (status.mode & 0500) == 0500;
    // A directory may be there only to hold a change; sealing counts those that are changes themselves.
    if (status.kind != OS_DIRECTORY && status.ctime >= self->since)
        self->verdict = limits_count(self->arena, self->policy, &self->usage, status.size);
    return self->verdict.code ? limits_refuse(&self->verdict) : SB_OK;
}

// Beside the view, a launcher may keep the run's home and temporary files.
static SB_RESULT measure_copy(os_dir copy, const tree_visitor *counter)
{
    SB_SCOPED_ARENA arena = {0};
    os_entries entries;
    SB_TRY(os_list(&arena, copy, &entries));
    SB_EACH(entry, entries)
        if (entry->kind == OS_DIRECTORY)
            SB_TRY(error_unless(tree_walk(copy, entry->name, counter), SB_NOT_FOUND));
    return SB_OK;
}

sb_denial limits_measure_in(sb_arena *arena, const sb_draft *draft, os_dir copy, int64_t filled)
{
    measurement self = {arena, &draft->header.policy, copy == OS_NONE ? INT64_MIN : filled};
    tree_visitor counter = {&self, count_entry, NULL};
    sb_ignore(copy != OS_NONE ? measure_copy(copy, &counter)
                              : tree_walk(draft->dir, DRAFT_CONTENT, &counter));
    // Otherwise a package cache would be a way to fill the disk.
    OS_SCOPED os_dir scratch = OS_NONE;
    if (!self.verdict.code && !os_open_beneath(draft->dir, DRAFT_SCRATCH, &scratch))
        sb_ignore(tree_walk(scratch, DRAFT_CACHES, &counter));
    if (!self.verdict.code && scratch != OS_NONE)
        sb_ignore(tree_walk(scratch, DRAFT_GIT_LAYER, &counter));
    return self.verdict;
}
