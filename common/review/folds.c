#include "common/review/folds.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/review/git_story.h"

#include <string.h>

enum { IGNORED_FOLD_MIN = 3, STORIES_MAX = 64 };

static bool may_fold(const sb_change *change)
{
    bool replaces_kind = change->before.kind != OS_ABSENT && change->before.kind != change->after.kind;
    return !replaces_kind && !change->held && !change->hidden && !change->denied;
}

static void fold_git(sb_arena *arena, const sb_site *site, draft_files *files, change_list changes,
                     review_note *notes)
{
    sb_texts open = {0}; // the git directories around the present change
    size_t stories = 0;
    for (size_t i = 0; i < changes.count; i++) {
        const char *path = changes.items[i].path;
        size_t size = may_fold(&changes.items[i]) ? git_bookkeeping_owner(path) : 0;
        if (!size)
            continue;
        while (open.count && !path_below(open.items[open.count - 1], path))
            open.count--;
        for (size_t j = open.count; j-- > 0 && !notes[i].fold;)
            notes[i].fold = strlen(open.items[j]) == size ? open.items[j] : NULL;
        notes[i].fold_is_gits = true;
        if (notes[i].fold)
            continue;
        notes[i].fold = arena_copy(arena, path, size);
        notes[i].fold_summary =
            ++stories <= STORIES_MAX ? git_story(arena, site, files, changes, notes[i].fold) : GIT_NO_STORY;
        SB_PUSH(arena, &open, notes[i].fold);
    }
}

// A run could otherwise hide its edit of a source by adding that to .gitignore.
static bool changes_what_is_ignored(change_list changes)
{
    SB_EACH(change, changes)
        if (text_equal(path_name(change->path), ".gitignore") && change->parent_inode)
            return true;
    return false;
}

typedef struct {
    size_t count, files;
    uint64_t bytes;
    const char *path;
    size_t shared; // of `path`: the directory that holds them all
} ignored_group;

static void add_to_group(ignored_group *group, const sb_change *change)
{
    bool is_directory = change->after.kind == OS_DIRECTORY;
    if (!group->count++) {
        group->path = change->path;
        group->shared = is_directory ? strlen(change->path) : path_parent_size(change->path);
    }
    while (group->shared && (strncmp(change->path, group->path, group->shared) != 0 ||
                             (change->path[group->shared] && change->path[group->shared] != '/')))
        while (--group->shared && group->path[group->shared] != '/') {
        }
    group->files += !is_directory;
    group->bytes += change->after.size;
}

static bool is_build_output(const sb_change *change, const review_note *note, bool updates_too)
{
    return change->ignored && !note->fold && may_fold(change) &&
           (updates_too || change->before.kind == OS_ABSENT);
}

static bool lies_at_top(const sb_change *change)
{
    return change->after.kind != OS_DIRECTORY && !strchr(change->path, '/');
}

// Of changes [first, end), either the files at the top of the workspace or all the others.
static void fold_ignored(sb_arena *arena, change_list changes, review_note *notes, size_t first, size_t end,
                         bool at_top, bool updates_too)
{
    ignored_group group = {0};
    for (size_t i = first; i < end; i++)
        if (is_build_output(&changes.items[i], &notes[i], updates_too) &&
            lies_at_top(&changes.items[i]) == at_top)
            add_to_group(&group, &changes.items[i]);
    if (group.count < IGNORED_FOLD_MIN)
        return;
    const char *fold = group.shared ? arena_copy(arena, group.path, group.shared) : ".";
    const char *summary = arena_format(arena, "%zu ignored file%s, %s", group.files, text_plural(group.files),
                                       text_size(arena, group.bytes));
    for (size_t i = first; i < end; i++) {
        if (is_build_output(&changes.items[i], &notes[i], updates_too) &&
            lies_at_top(&changes.items[i]) == at_top) {
            notes[i].fold = fold;
            notes[i].fold_summary = summary;
            summary = NULL;
        }
    }
}

void folds_find(sb_arena *arena, const sb_site *site, draft_files *files, change_list changes,
                review_note *notes)
{
    fold_git(arena, site, files, changes, notes);
    bool updates_too = !changes_what_is_ignored(changes);
    for (size_t first = 0, end; first < changes.count; first = end) {
        SB_SCOPED_ARENA scratch = {0};
        const char *path = changes.items[first].path;
        end = lies_at_top(&changes.items[first])
                  ? first + 1
                  : change_position_past(changes, arena_copy(&scratch, path, strcspn(path, "/")));
        fold_ignored(arena, changes, notes, first, end, false, updates_too);
    }
    fold_ignored(arena, changes, notes, 0, changes.count, true, updates_too);
}
