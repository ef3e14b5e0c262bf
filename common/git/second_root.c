#include "common/git/second_root.h"

#include "common/base/text.h"
#include "common/git/config.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/tree.h"

#include <string.h>

static const char *first_line(sb_arena *arena, os_dir dir, const char *name)
{
    SB_SCOPED_BUFFER text = {0};
    if (content_load(dir, name, 4 * SB_KIB, &text))
        return NULL;
    return arena_copy(arena, text.data, strcspn(buffer_text(&text), "\r\n"));
}

// "" if there is no such path.
static const char *real_path(sb_arena *arena, const char *directory, const char *path)
{
    const char *real;
    if (!path || !*path || os_resolve(arena, path_follow(arena, directory, path), &real))
        return "";
    return real;
}

// Its common directory has to be the one that it lies in: `commondir` alone could name any repository.
static const char *root_of_worktree(sb_site *site, os_dir dir, const char *own)
{
    sb_arena *arena = &site->arena;
    const char *back = first_line(arena, dir, "gitdir"), *shelf = path_parent(arena, own);
    const char *common = real_path(arena, own, first_line(arena, dir, "commondir"));
    bool points_back = back && text_equal(path_name(back), GIT_DIR) &&
                       text_equal(real_path(arena, own, path_parent(arena, back)), site->workspace_path);
    return points_back && *common && text_equal(shelf, path_join(arena, common, "worktrees")) ? common : NULL;
}

static const char *root_of_submodule(sb_site *site, os_dir dir, const char *own)
{
    SB_SCOPED_BUFFER config = {0};
    if (content_load(dir, "config", 8 * SB_MIB, &config))
        return NULL;
    const char *back = git_config_value(&site->arena, buffer_bytes(&config), "core", "worktree");
    return text_equal(real_path(&site->arena, own, back), site->workspace_path) ? own : NULL;
}

static bool has(os_dir dir, const char *name, os_kind kind)
{
    os_status status;
    return !os_status_at(dir, name, &status) && status.kind == kind;
}

// NULL if it has joined, else the reason.
static const char *join(sb_site *site, const char *own)
{
    OS_SCOPED os_dir dir = OS_NONE, root = OS_NONE;
    if (os_open_root(own, &dir))
        return "cannot be opened";
    const char *path =
        has(dir, "commondir", OS_FILE) ? root_of_worktree(site, dir, own) : root_of_submodule(site, dir, own);
    if (!path)
        return "does not point back at this workspace";
    if (path_below(path, site_resolve(&site->arena, site->home)) || path_below(path, site->state_path) ||
        path_below(site->state_path, path) || path_below(site->workspace_path, path))
        return "overlaps the home directory or the state root";
    if (os_open_root(path, &root) || !has(root, "objects", OS_DIRECTORY) || !has(root, "HEAD", OS_FILE) ||
        site_identify(&site->arena, root, &site->git_root.id))
        return "is no repository";
    site->git_root.path = path;
    site->git_root.own = path_join(&site->arena, GIT_DIR, path_below(path, own));
    site->git_root.dir = os_take(&root);
    tree_graft(site->workspace, site->git_root.dir);
    return NULL;
}

void git_root_join(sb_site *site)
{
    sb_arena *arena = &site->arena;
    const char *line = site->workspace == OS_NONE ? NULL : first_line(arena, site->workspace, GIT_DIR);
    if (!line || !text_starts_with(line, GIT_POINTER))
        return;
    line += strlen(GIT_POINTER);
    const char *own = real_path(arena, site->workspace_path, line);
    const char *reason = !*own                                   ? "does not exist"
                         : path_below(site->workspace_path, own) ? NULL
                                                                 : join(site, own);
    if (reason)
        site->git_root.refusal =
            arena_format(arena, "left out the git directory %.1024s, which %s", line, reason);
}
