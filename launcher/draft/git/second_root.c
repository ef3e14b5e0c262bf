#include "launcher/draft/git/second_root.h"

#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/baseline.h"
#include "launcher/draft/layer.h"
#include "launcher/draft/named/move.h"
#include "launcher/layer_marks.h"

#include <string.h>

static const survey_dir *surveyed_root(const open_run *run)
{
    const survey_dir *top = run->survey.dirs.items[0];
    return survey_child(top, survey_find(top, GIT_DIR));
}

bool second_root_is_shown(const sb_site *site, const open_run *run)
{
    const survey_dir *root = site->git_root.path ? surveyed_root(run) : NULL;
    return root && !root->covered;
}

void second_root_apply_policy(sb_arena *arena, const sb_site *site, const sb_policy *policy, sb_rules *rules)
{
    SB_EACH(hidden, policy->host_hidden) {
        const char *path = site->git_root.path ? site_resolve(arena, *hidden) : NULL;
        const char *inside = !path                                   ? NULL
                             : path_below(path, site->git_root.path) ? ""
                                                                     : path_below(site->git_root.path, path);
        if (inside)
            patterns_add(arena, &rules->barred, pattern_of_path(arena, path_join(arena, GIT_DIR, inside)));
    }
}

// A workspace inside a bare repository needed a place to be mounted on.
static SB_RESULT remove_mount_point(const sb_site *site, os_dir layer)
{
    SB_SCOPED_ARENA arena = {0};
    const char *inside = path_below(site->git_root.path, site->workspace_path);
    if (!inside)
        return SB_OK;
    const char *name = arena_copy(&arena, inside, strcspn(inside, "/"));
    return git_is_own_directory(name) ? SB_OK : tree_remove(layer, name);
}

static SB_RESULT examine_layer(const sb_site *site, const open_run *run, os_dir scratch, bool *used)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir layer = OS_NONE;
    os_entries entries;
    SB_TRY(os_set_mode_at(scratch, DRAFT_GIT_LAYER, surveyed_root(run)->listing->mode));
    SB_TRY(os_open_beneath(scratch, DRAFT_GIT_LAYER, &layer));
    SB_TRY(remove_mount_point(site, layer));
    SB_TRY(os_list(&arena, layer, &entries));
    *used = entries.count > 0;
    return SB_OK;
}

// The drafter may make no socket or FIFO, and a draft skips those anyway.
static SB_RESULT keep_marks(void *context, os_dir from, os_dir to, const char *name, const os_status *status)
{
    bool marks = status->kind == OS_DIRECTORY;
    if (status->kind == OS_SPECIAL)
        SB_TRY(layer_is_removal(from, name, &marks));
    return marks ? layer_copy_marks(context, from, to, name, status) : SB_OK;
}

sb_error second_root_gather(const sb_site *site, open_run *run)
{
    OS_SCOPED os_dir scratch = OS_NONE, content = OS_NONE;
    os_status top, pointer;
    bool used = false, same = false;
    if (!site->git_root.path || !surveyed_root(run))
        return SB_OK;
    SB_TRY(os_open_beneath(run->draft.dir, DRAFT_SCRATCH, &scratch));
    sb_error error = examine_layer(site, run, scratch, &used);
    SB_TRY(error_unless(error, SB_NOT_FOUND));
    // A named draft's `.git` has to mean the same in every run.
    used |= !error && run->named;
    // Without a layer, as for a file tool's write, the content is already as it should be.
    run->git_file_is_plain = error ? !second_root_is_shown(site, run) : !used;
    if (!used)
        return SB_OK;
    SB_TRY(os_status_at(run->draft.dir, DRAFT_CONTENT, &top));
    SB_TRY(os_set_mode_at(run->draft.dir, DRAFT_CONTENT, top.mode | 0700));
    SB_TRY(os_open_beneath(run->draft.dir, DRAFT_CONTENT, &content));
    SB_TRY(os_status_at(content, GIT_DIR, &pointer));
    if (pointer.kind == OS_FILE)
        sb_ignore(baseline_is_same(site->workspace, content, GIT_DIR, &same));
    run->git_file_skipped = pointer.kind != OS_ABSENT && !same;
    SB_TRY(tree_remove(content, GIT_DIR));
    SB_TRY(os_publish_replacing(scratch, DRAFT_GIT_LAYER, GIT_DIR));
    SB_TRY(move_tree(scratch, GIT_DIR, content, &(copy_hook){.see = keep_marks}));
    return os_set_mode(content, top.mode);
}
