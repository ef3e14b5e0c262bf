#include "launcher/draft/git/sealing.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/git/refs.h"
#include "common/git/store.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/tree.h"

#include <string.h>

#define WORKTREES GIT_DIR "/worktrees"

static const sb_file_state *outcome_in_draft(const void *changes, const char *path)
{
    const sb_change *change = change_find(*(const change_list *)changes, path);
    return change ? &change->after : NULL;
}

static bool harms_store(const change_list *changes, const sb_change *change)
{
    bool only_mode = change->before.kind == OS_DIRECTORY && change->after.kind == OS_DIRECTORY;
    return change->before.kind != OS_ABSENT && !only_mode &&
           git_store_keeps(change->path, outcome_in_draft, changes);
}

static bool prunes_unseen_worktree(const sb_site *site, const change_list *changes, const sb_change *change)
{
    const char *name = path_below(WORKTREES, change->path);
    if (!name || !*name || strchr(name, '/') || change->after.kind != OS_ABSENT ||
        git_repository_goes(GIT_DIR, outcome_in_draft, changes))
        return false;
    SCOPED_GIT_READER reader = {{site->workspace}};
    const char *back = git_read_line(&reader, change->path, "gitdir");
    const char *root =
        site->git_root.path ? site->git_root.path : path_join(&reader.arena, site->workspace_path, GIT_DIR);
    if (!path_is_absolute(back))
        back = path_tidy(&reader.arena, arena_format(&reader.arena, "%s/worktrees/%s/%s", root, name, back));
    os_status status;
    return !path_below(site->workspace_path, back) &&
           (os_status_at(site->workspace, back, &status) || status.kind == OS_FILE);
}

static seal_tally *reason_to_drop(const sb_site *site, const change_list *changes, const sb_change *change,
                                  seal_remarks *remarks)
{
    if (harms_store(changes, change))
        return &remarks->git_objects;
    if (git_is_lock(change->path) && change->before.kind == OS_ABSENT && change->after.kind == OS_FILE)
        return &remarks->git_locks;
    return prunes_unseen_worktree(site, changes, change) ? &remarks->git_worktrees : NULL;
}

void git_prune_changes(const sb_site *site, open_run *run, seal_remarks *remarks)
{
    SB_SCOPED_ARENA arena = {0};
    change_list *changes = &run->draft.changes;
    bool *dropped = SB_NEW(&arena, bool, changes->count);
    const char *subtree = NULL;
    SB_EACH(change, *changes) {
        bool below = subtree && path_below(subtree, change->path);
        seal_tally *tally =
            below || !git_inner_path(change->path) ? NULL : reason_to_drop(site, changes, change, remarks);
        dropped[change - changes->items] = below || tally;
        if (tally && !tally->count++)
            tally->first = change->path;
        subtree = tally ? change->path : subtree;
    }
    const sb_change *shelf = remarks->git_worktrees.count ? change_find(*changes, WORKTREES) : NULL;
    if (shelf && shelf->after.kind == OS_ABSENT)
        dropped[shelf - changes->items] = true;
    size_t kept = 0;
    SB_EACH(change, *changes)
        if (!dropped[change - changes->items])
            changes->items[kept++] = *change;
    changes->count = kept;
}

// `git rebase --continue` obeys the list of steps that an unfinished rebase leaves.
static bool has_command(const open_run *run, const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    SB_SCOPED_BUFFER steps = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    if (os_open_beneath(run->draft.dir, path_join(&arena, DRAFT_CONTENT, path_parent(&arena, path)), &dir) ||
        content_load(dir, path_name(path), 8 * SB_MIB, &steps) || strlen(buffer_text(&steps)) != steps.size)
        return true;
    for (const char *line = buffer_text(&steps); *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\r\n");
        if (*line == 'x' || text_starts_with(line, "exec"))
            return true;
    }
    return false;
}

bool git_change_is_held(const open_run *run, const sb_change *change)
{
    const char *name = path_name(change->path);
    if (change->after.kind == OS_ABSENT || !git_inner_path(change->path))
        return false;
    if (change->after.kind == OS_SYMLINK)
        return true;
    if (text_equal(name, "git-rebase-todo"))
        return has_command(run, change->path);
    return text_equal(name, "alternates") && strstr(change->path, "/objects/info/");
}

bool git_change_cuts_root(const sb_site *site, const sb_change *change)
{
    const char *name = site->git_root.path && change->before.kind != OS_ABSENT
                           ? path_below(site->git_root.own, change->path)
                           : NULL;
    return name && (text_equal(name, "gitdir") || text_equal(name, "commondir") ||
                    (change->after.kind != OS_FILE &&
                     (text_equal(name, "HEAD") || text_equal(change->path, GIT_DIR "/HEAD"))));
}
