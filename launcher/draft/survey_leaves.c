#include "launcher/draft/survey_leaves.h"

#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/secrets.h"

// With fewer, opening their parent twice or starting a thread costs more than it saves.
enum { SIBLINGS_MIN = 8, LEAVES_MIN = 512, PARENTS_AT_ONCE = 2 };

typedef struct {
    os_dir workspace;
    survey_dirs parents;
} check;

static bool is_plain_leaf(const survey_dir *dir)
{
    return !dir->listing->directories && !dir->listing->notable;
}

static void check_children(os_dir workspace, const survey_dir *dir)
{
    SB_SCOPED_ARENA arena = {0};
    SCOPED_CURSOR cursor = cursor_at(workspace);
    os_dir handle;
    if (cursor_parent(&cursor, path_join(&arena, secrets_path_of(&arena, dir), "any"), &handle))
        return;
    for (uint32_t i = 0; i < dir->listing->directories; i++) {
        survey_dir *child = &dir->children[i];
        os_status status;
        child->quiet =
            is_plain_leaf(child) &&
            !os_status_at(handle, listing_name(dir->listing, &dir->listing->entries[i]), &status) &&
            listing_is_fresh(child->listing, &status);
    }
}

static SB_RESULT check_parents(void *context, size_t first, size_t end)
{
    const check *self = context;
    for (size_t i = first; i < end; i++)
        check_children(self->workspace, self->parents.items[i]);
    return SB_OK;
}

void survey_check_leaves(os_dir workspace, survey_dir *cached)
{
    SB_SCOPED_ARENA arena = {0};
    check self = {workspace};
    survey_dirs pending = {0};
    size_t total = 0;
    SB_PUSH(&arena, &pending, cached);
    while (pending.count) {
        survey_dir *dir = pending.items[--pending.count];
        size_t leaves = 0;
        for (survey_dir *child = dir->children; child < dir->children + dir->listing->directories; child++) {
            leaves += is_plain_leaf(child);
            if (child->listing->directories)
                SB_PUSH(&arena, &pending, child);
        }
        if (leaves < SIBLINGS_MIN)
            continue;
        SB_PUSH(&arena, &self.parents, dir);
        total += leaves;
    }
    if (total >= LEAVES_MIN)
        sb_ignore(os_parallel(os_cores(), self.parents.count, PARENTS_AT_ONCE, check_parents, &self));
}
