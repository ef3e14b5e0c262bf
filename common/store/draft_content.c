#include "common/store/draft_content.h"

#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

enum { CHANGES_MIN = 256, SUBTREE_MAX = 128, TOPS_AT_ONCE = 16, THREADS_PER_CORE = 2 };

typedef struct {
    os_dir content;
    sb_texts tops;
} thinning;

static SB_RESULT remove_tops(void *context, size_t first, size_t end)
{
    const thinning *self = context;
    SCOPED_CURSOR cursor = cursor_at(self->content);
    for (size_t i = first; i < end; i++) {
        os_dir parent;
        SB_TRY(cursor_parent(&cursor, self->tops.items[i], &parent));
        SB_TRY(tree_remove(parent, path_name(self->tops.items[i])));
    }
    return SB_OK;
}

void draft_thin_content(const sb_draft *draft)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir content = OS_NONE;
    change_list changes = draft->changes;
    if (changes.count < CHANGES_MIN || os_open_beneath(draft->dir, DRAFT_CONTENT, &content))
        return;
    thinning self = {content};
    for (size_t i = 0; i < changes.count; i++) {
        const sb_change *change = &changes.items[i];
        size_t past =
            change->after.kind == OS_DIRECTORY ? change_position_past(changes, change->path) : i + 1;
        if (change->after.kind == OS_ABSENT || past - i > SUBTREE_MAX)
            continue;
        SB_PUSH(&arena, &self.tops, change->path);
        i = past - 1;
    }
    sb_ignore(os_parallel(os_cores() * THREADS_PER_CORE, self.tops.count, TOPS_AT_ONCE, remove_tops, &self));
}
