#include "launcher/run/windows/toolchains.h"

#include "common/paths/path.h"
#include "launcher/run/windows/exposure.h"
#include "launcher/run/windows/mirror.h"
#include "launcher/windows/access.h"

// Grants are never taken back, so once something in it is hidden it needs another capability.
static const char *name_of(sb_arena *arena, const char *path, sb_texts hidden)
{
    const char *name = arena_format(arena, "toolchain:%s", path);
    SB_EACH(each, hidden)
        if (path_below(path, *each))
            name = arena_format(arena, "%s|%s", name, *each);
    return name;
}

sb_error toolchain_grant(sb_arena *arena, const sb_site *site, os_dir state, const char *path,
                         sb_texts hidden, granted_toolchain *granted)
{
    exposure_list parts = {0};
    granted->path = path;
    SB_TRY(exposure_plan(arena, site, path, hidden, &parts));
    if (!parts.count)
        return SB_OK;
    const char *name = name_of(arena, path, hidden);
    granted->capability = access_capability(arena, name);
    sb_error error = exposure_grant(parts, granted->capability);
    if (!error_is(error, SB_PERMISSION))
        return error;
    mirror_order order = {path, name, hidden, granted->capability};
    return mirror_provide(arena, site, state, &order, &granted->path);
}
