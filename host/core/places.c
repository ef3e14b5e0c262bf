#include "host/core/places.h"

#include "common/os/names.h"
#include "common/os/process.h"
#include "common/paths/path.h"
#include "common/store/site.h"

sb_error place_absolute(sb_arena *arena, const char *path, const char **absolute)
{
    const char *current = "";
    path = os_path_from_user(arena, path);
    if (!path_is_absolute(path))
        SB_TRY(os_current_dir(arena, &current));
    *absolute = path_join(arena, current, path);
    return SB_OK;
}

static const char *absolute_variable(sb_arena *arena, const char *name)
{
    const char *value = os_variable(name);
    value = value ? os_path_from_user(arena, value) : "";
    return path_is_absolute(value) ? value : NULL;
}

sb_error place_home(sb_arena *arena, const char **home)
{
    *home = absolute_variable(arena, "HOME");
    if (!*home)
        *home = os_account_home(arena);
    if (*home)
        return SB_OK;
    return error_remedy(error_new(SB_NOT_FOUND, "the home directory is unknown"),
                        "Set HOME to an absolute path.");
}

static const char *xdg_place(sb_arena *arena, const char *variable, const char *home, const char *usual)
{
    const char *base = absolute_variable(arena, variable);
    return path_join(arena, base ? base : path_join(arena, home, usual), "ycode-sandbox");
}

const char *place_state_root(sb_arena *arena, const char *home)
{
    return xdg_place(arena, "XDG_STATE_HOME", home, ".local/state");
}

const char *place_policy(sb_arena *arena, const char *home)
{
    return path_join(arena, xdg_place(arena, "XDG_CONFIG_HOME", home, ".config"), "policy.json");
}

static bool is_work_tree(sb_arena *arena, const char *directory)
{
    os_status status;
    return !os_status_at(OS_NONE, path_join(arena, directory, ".git"), &status) && status.kind != OS_ABSENT;
}

const char *place_workspace(sb_arena *arena, const char *current, const char *home)
{
    for (const char *tree = current; *tree && !path_is_root(tree); tree = path_parent(arena, tree))
        if (is_work_tree(arena, tree))
            return tree == current || path_below(tree, site_resolve(arena, home)) ? current : tree;
    return current;
}

bool place_is_inside(sb_arena *arena, const char *workspace, const char *path)
{
    const char *real = site_resolve(arena, workspace);
    return path_below(real, site_resolve(arena, path)) ||
           path_below(real, site_resolve(arena, path_parent(arena, path)));
}
