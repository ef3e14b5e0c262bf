#include "common/store/site.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/os/attributes.h"
#include "common/os/confine.h"
#include "common/os/names.h"
#include "common/os/volume.h"
#include "common/paths/path.h"

#include <string.h>

const char *site_resolve(sb_arena *arena, const char *path)
{
    const char *existing = path, *real = NULL;
    while (*existing && os_resolve(arena, existing, &real) && !path_is_root(existing))
        existing = path_parent(arena, existing);
    real = real ? real : existing;
    const char *rest = path + strlen(existing), *tidy = path_tidy(arena, path_join(arena, real, rest));
    // A `..` may lead out of the missing part again, and to a link.
    return strstr(rest, "../") && !text_equal(tidy, path) ? site_resolve(arena, tidy) : tidy;
}

sb_error site_identify(sb_arena *arena, os_dir workspace, const char **id)
{
    sb_bytes identity;
    SB_TRY(os_identity(arena, workspace, &identity));
    *id = digest_name(arena, identity);
    return SB_OK;
}

static SB_RESULT open_workspace(sb_site *site, const char *path)
{
    SB_TRY(os_resolve(&site->arena, path, &site->workspace_path));
    SB_TRY(os_open_root(site->workspace_path, &site->workspace));
    return site_identify(&site->arena, site->workspace, &site->workspace_id);
}

static SB_RESULT check_places(sb_site *site)
{
    const char *workspace = site->workspace_path;
    if (path_is_root(workspace) || path_below(workspace, site_resolve(&site->arena, site->home)))
        return error_new(SB_WORKSPACE, "%s cannot be a workspace: it is or holds the home directory",
                         workspace);
    if (path_below(workspace, site->state_path))
        return error_new(SB_STATE_ROOT, "the state root %s is inside the workspace", site->state_path);
    if (path_below(site->state_path, workspace))
        return error_new(SB_STATE_ROOT, "the workspace is inside the state root %s", site->state_path);
    return SB_OK;
}

sb_error site_check_mount(const sb_site *site, os_dir mounted, const char *path)
{
    os_status state, found;
    SB_TRY(os_status_at(mounted, site->state_path, &state));
    for (const char *slash = site->state_path; slash;) {
        slash = strchr(slash, '/');
        const char *rest = slash ? ++slash : ".";
        if (!os_status_at(mounted, rest, &found) && found.kind == OS_DIRECTORY &&
            found.inode == state.inode && found.device == state.device)
            return error_new(SB_STATE_ROOT, "the state root %s is inside the workspace, through the mount %s",
                             site->state_path, path);
    }
    return SB_OK;
}

static SB_RESULT unusable(const sb_site *site, sb_error cause)
{
    if (error_is(cause, SB_NO_SPACE))
        return error_wrap(cause, SB_NO_SPACE, "the state root %s is full", site->state_path);
    return error_wrap(cause, SB_STATE_ROOT, "the state root %s is unusable", site->state_path);
}

static SB_RESULT open_state(sb_site *site)
{
    const char *flaw = path_flaw(site->state_path + os_root_size(site->state_path));
    if (flaw)
        return error_new(SB_DENIED, "a name in its path %s", flaw);
    if (os_open_root(site->state_path, &site->state)) {
        SB_TRY(os_make_private_root(site->state_path));
        SB_TRY(os_open_root(site->state_path, &site->state));
    }
    return os_make_private(site->state);
}

sb_error site_open(int argc, char **argv, sb_site *site)
{
    *site = (sb_site){.state = OS_NONE, .workspace = OS_NONE, .workspace_path = "", .workspace_id = ""};
    site->git_root.dir = OS_NONE;
    const char *state = argc == 4 ? os_path_from_user(&site->arena, argv[1]) : "",
               *home = argc == 4 ? os_path_from_user(&site->arena, argv[3]) : "";
    if (!path_is_absolute(state) || !path_is_absolute(home))
        return error_new(SB_USAGE, "a role takes STATE_ROOT WORKSPACE HOME, as absolute paths");
    site->home = path_tidy(&site->arena, home);
    site->state_path = site_resolve(&site->arena, state);
    if (*argv[2]) {
        SB_TRY(error_wrap(open_workspace(site, argv[2]), SB_WORKSPACE, "the workspace is unusable"));
        SB_TRY(check_places(site));
    }
    return unusable(site, open_state(site));
}

sb_error site_open_workspace(int argc, char **argv, sb_site *site)
{
    SB_TRY(site_open(argc, argv, site));
    return site->workspace == OS_NONE ? error_new(SB_USAGE, "this role needs a workspace") : SB_OK;
}

sb_error site_subdirectory(os_dir parent, const char *name, os_dir *dir)
{
    sb_error error = os_open_beneath(parent, name, dir);
    if (!error_is(error, SB_NOT_FOUND))
        return error;
    SB_TRY(error_unless(os_make_dir(parent, name), SB_EXISTS));
    SB_TRY(os_flush(parent));
    return os_open_beneath(parent, name, dir);
}

sb_error site_area(const sb_site *site, const char *name, os_dir *area)
{
    return unusable(site, site_subdirectory(site->state, name, area));
}

static SB_RESULT check_same(os_dir dir, const char *path)
{
    os_status held, named;
    SB_TRY(os_status_of(dir, &held));
    SB_TRY(os_status_at(dir, path, &named));
    if (held.inode == named.inode && held.device == named.device && held.birth == named.birth)
        return SB_OK;
    return error_new(SB_WORKSPACE_REPLACED, "%s is no longer the same directory", path);
}

sb_error site_check_workspace(const sb_site *site)
{
    SB_TRY(check_same(site->workspace, site->workspace_path));
    return site->git_root.path ? check_same(site->git_root.dir, site->git_root.path) : SB_OK;
}

sb_error site_refuse_inside_sandbox(void)
{
    if (!os_inside_sandbox())
        return SB_OK;
    return error_remedy(error_new(SB_ISOLATION, "this role does not serve inside a sandbox"),
                        "Run it from outside the sandbox.");
}
