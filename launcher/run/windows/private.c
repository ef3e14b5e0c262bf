#include "launcher/run/windows/private.h"

#include "common/git/home.h"
#include "common/os/process.h"
#include "common/paths/path.h"
#include "launcher/run/windows/mirror.h"

sb_error private_begin(os_dir scratch)
{
    SB_TRY(error_unless(os_make_dir(scratch, DRAFT_CACHES), SB_EXISTS));
    return os_make_dir(scratch, PRIVATE_TOOLS);
}

static SB_RESULT make_path(os_dir scratch, const char *path, os_dir *made)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir parent = OS_NONE;
    if (!*path)
        return os_open_beneath(scratch, "", made);
    SB_TRY(make_path(scratch, path_parent(&arena, path), &parent));
    SB_TRY(error_unless(os_make_dir(parent, path_name(path)), SB_EXISTS));
    return os_open_beneath(parent, path_name(path), made);
}

sb_error private_add_tools(os_dir scratch, const char *directory, const char *place)
{
    OS_SCOPED os_dir from = OS_NONE;
    OS_SCOPED os_dir to = OS_NONE;
    SB_TRY(error_wrap(os_open_root(directory, &from), SB_COMPONENT, "the installation is incomplete"));
    SB_TRY(make_path(scratch, place, &to));
    return mirror_copy(directory, (sb_texts){0}, from, to);
}

static SB_RESULT add_identity(os_dir scratch, const sb_view_plan *plan)
{
    OS_SCOPED os_dir home = OS_NONE;
    SB_TRY(os_open_beneath(scratch, PRIVATE_HOME, &home));
    return git_home_furnish(home, plan);
}

sb_error private_fill(os_dir scratch, const sb_view_plan *plan, const char *profile)
{
    SB_SCOPED_ARENA arena = {0};
    // Windows points a container's LOCALAPPDATA and TEMP at its profile's place below LOCALAPPDATA.
    const char *paths[] = {PRIVATE_TEMP, PRIVATE_ROAMING,
                           arena_format(&arena, PRIVATE_LOCAL "/Packages/%s/AC/Temp", profile)};
    for (size_t i = 0; i < SB_COUNT(paths); i++) {
        OS_SCOPED os_dir made = OS_NONE;
        SB_TRY(make_path(scratch, paths[i], &made));
    }
    if (*plan->git_config)
        SB_TRY(add_identity(scratch, plan));
    const char *launcher;
    SB_TRY(os_own_path(&arena, &launcher));
    return private_add_tools(scratch, path_join(&arena, path_parent(&arena, launcher), "adapters"),
                             PRIVATE_ADAPTERS);
}
