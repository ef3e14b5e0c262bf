#include "launcher/draft/links.h"

#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/layer.h"
#include "launcher/draft/named/earlier.h"

#include <string.h>

// Each step costs as much as the path so far is long, and forty links can hold 80,000 steps.
enum { HOPS_MAX = 40, STEPS_MAX = 256 };

// NULL unless the absolute path is a symlink.
static const char *target_of(sb_arena *arena, const link_view *view, const char *path)
{
    const char *inside = path_below(view->site->workspace_path, path), *target;
    if (!inside)
        return os_read_link(arena, view->site->workspace, path, &target) ? NULL : target;
    const sb_change *change = earlier_beneath(view->changes, view->earlier, inside);
    if (change)
        return change->after.kind == OS_SYMLINK ? change->after.target : NULL;
    SCOPED_CURSOR cursor = cursor_at(view->site->workspace);
    os_dir parent;
    if (cursor_parent(&cursor, inside, &parent) || os_read_link(arena, parent, path_name(inside), &target))
        return NULL;
    return target;
}

static bool is_below_any(sb_texts trees, const char *path)
{
    SB_EACH(tree, trees)
        if (path_below(*tree, path))
            return true;
    return false;
}

static bool is_readable(const link_view *view, const char *path)
{
    const sb_site *site = view->site;
    if (!view->policy || is_below_any(view->policy->host_hidden, path) || path_below(site->state_path, path))
        return false;
    if (is_below_any(view->policy->host_exposed, path))
        return true;
    // What the system keeps from other users counts as a credential.
    os_status status;
    return layer_shows_system_path(path) && !path_below(site->home, path) &&
           !os_status_at(site->workspace, path, &status) && (status.kind == OS_ABSENT || status.mode & 0004);
}

// A link may pass through the directories above what a run reads, but not end there.
static bool is_on_the_way(const link_view *view, const char *path)
{
    if (path_below(path, view->site->workspace_path) || strcmp(path, "/dev") == 0 ||
        strcmp(path, "/nix") == 0)
        return true;
    for (size_t i = 0; view->policy && i < view->policy->host_exposed.count; i++)
        if (path_below(path, view->policy->host_exposed.items[i]))
            return true;
    return false;
}

link_end link_follow(sb_arena *arena, const link_view *view, const char *path)
{
    SB_SCOPED_ARENA scratch = {0};
    const char *workspace = view->site->workspace_path;
    const char *at = path_join(&scratch, workspace, path_parent(&scratch, path)), *rest = path_name(path);
    link_end end = {0};
    for (int hops = 0, steps = 0; *rest;) {
        if (++steps > STEPS_MAX)
            return (link_end){.escapes = true};
        size_t size = strcspn(rest, "/");
        const char *next = path_tidy(&scratch, path_join(&scratch, at, arena_copy(&scratch, rest, size)));
        const char *target = target_of(&scratch, view, next);
        rest += size + (rest[size] == '/');
        end.escapes |= !path_below(workspace, next) && !is_on_the_way(view, next) && !is_readable(view, next);
        if (target && ++hops > HOPS_MAX)
            return end;
        if (target && path_below(workspace, next))
            SB_PUSH(arena, &end.passed, arena_text(arena, path_below(workspace, next)));
        if (target)
            rest = arena_format(&scratch, "%s/%s", target, rest);
        at = !target ? next : *target == '/' ? "/" : at;
    }
    const char *inside = path_below(workspace, at);
    end.inside = inside ? arena_text(arena, inside) : NULL;
    end.escapes |= !inside && !is_readable(view, at);
    return end;
}
