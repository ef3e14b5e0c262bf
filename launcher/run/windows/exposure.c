#include "launcher/run/windows/exposure.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "launcher/run/beside.h"
#include "launcher/windows/access.h"

static SB_RESULT refuse_if_public(const char *path)
{
    bool is_public = false;
    sb_error error = access_is_public(path, &is_public);
    // What the caller cannot examine, a container of the caller's cannot read.
    SB_TRY(error_unless(error_unless(error, SB_NOT_FOUND), SB_PERMISSION));
    if (!is_public)
        return SB_OK;
    return error_remedy(error_new(SB_ISOLATION, "%s cannot be hidden: every AppContainer may read it", path),
                        "Move it below your profile, or take ALL APPLICATION PACKAGES and "
                        "ALL RESTRICTED APPLICATION PACKAGES off its access list.");
}

sb_error exposure_find_hidden(sb_arena *arena, const sb_site *site, const sb_view_plan *plan,
                              sb_texts *hidden)
{
    SB_PUSH(arena, hidden, site->workspace_path);
    SB_PUSH(arena, hidden, site->state_path);
    SB_EACH(path, plan->host_hidden)
        SB_PUSH(arena, hidden, site_resolve(arena, *path));
    credentials_find_beside(arena, plan->toolchains, hidden);
    SB_EACH(path, *hidden)
        SB_TRY(refuse_if_public(*path));
    return SB_OK;
}

static bool holds_hidden(const char *path, sb_texts hidden)
{
    SB_EACH(each, hidden) {
        const char *rest = path_below(path, *each);
        if (rest && *rest)
            return true;
    }
    return false;
}

static bool is_hidden(const char *path, sb_texts hidden)
{
    SB_EACH(each, hidden) {
        const char *rest = path_below(path, *each);
        if (rest && !*rest)
            return true;
    }
    return false;
}

// Links get nothing: what they lead to has a list of its own.
static SB_RESULT add(sb_arena *arena, const char *path, os_kind kind, sb_texts hidden, exposure_list *parts)
{
    bool split = kind == OS_DIRECTORY && holds_hidden(path, hidden);
    if (kind == OS_FILE || kind == OS_DIRECTORY)
        SB_PUSH(arena, parts, (exposure_part){path, kind == OS_DIRECTORY && !split});
    if (!split)
        return SB_OK;
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries entries = {0};
    SB_TRY(os_open_root(path, &dir));
    SB_TRY(os_list(arena, dir, &entries));
    SB_EACH(entry, entries) {
        const char *child = path_join(arena, path, entry->name);
        if (!is_hidden(child, hidden))
            SB_TRY(add(arena, child, entry->kind, hidden, parts));
    }
    return SB_OK;
}

sb_error exposure_plan(sb_arena *arena, const sb_site *site, const char *path, sb_texts hidden,
                       exposure_list *parts)
{
    os_status status;
    bool is_public;
    if (path_below(site->workspace_path, path) || path_below(site->state_path, path))
        return SB_OK;
    SB_TRY(os_status_at(OS_NONE, path, &status));
    if (status.kind == OS_ABSENT)
        return SB_OK;
    SB_TRY(access_is_public(path, &is_public));
    return is_public ? SB_OK : add(arena, path, status.kind, hidden, parts);
}

sb_error exposure_grant(exposure_list parts, PSID sid)
{
    SB_EACH(part, parts)
        SB_TRY(error_unless(
            access_give(&(access_grant){part->path, sid, ACCESS_TO_READ, part->tree ? ACCESS_TO_READ : 0}),
            SB_NOT_FOUND));
    return SB_OK;
}
