#include "common/paths/policy_paths.h"

#include "common/base/text.h"
#include "common/os/names.h"
#include "common/paths/path.h"
#include "common/paths/pattern.h"

#include <string.h>

// As `~\sdk` and `C:\sdk` do on Windows.
static bool names_host_path(sb_arena *arena, const char *entry)
{
    const char *start = os_path_from_user(arena, arena_format(arena, "%.3s", entry));
    return text_starts_with(start, "~/") || (entry[0] && entry[1] == ':' && path_is_absolute(start));
}

// Where a backslash separates components, one that escapes nothing which a name can hold was meant so.
static bool has_separating_backslash(sb_arena *arena, const char *entry)
{
    if (!os_name_flaw("\\", 1) || names_host_path(arena, entry))
        return false;
    for (const char *at = entry; (at = strchr(at, '\\')); at++)
        if (!at[1] || !strchr("[]!# \xcc\xcd", at[1]))
            return true;
    return false;
}

static bool exists(const char *path)
{
    os_status status;
    return path_is_absolute(path) && !os_status_at(OS_NONE, path, &status) && status.kind != OS_ABSENT;
}

static const char *host_path_of(sb_arena *arena, const sb_site *site, const char *entry)
{
    entry = names_host_path(arena, entry) ? os_path_from_user(arena, entry) : entry;
    if (text_equal(entry, "~") || text_starts_with(entry, "~/"))
        return path_tidy(arena, path_join(arena, site->home, entry + 1));
    return path_is_absolute(entry) ? path_tidy(arena, entry) : NULL;
}

// NULL unless the host path lies in the workspace.
static const char *part_in_workspace(sb_arena *arena, const sb_site *site, const char *host)
{
    return host && *site->workspace_path ? path_below(site->workspace_path, site_resolve(arena, host)) : NULL;
}

// U+0300 to U+036F. Text that came by way of macOS has them where names on Linux have one character.
static bool has_separate_accent(const char *entry)
{
    for (const uint8_t *at = (const uint8_t *)entry; at[0] && at[1]; at++)
        if (at[0] != '\\' && (at[1] == 0xcc || (at[1] == 0xcd && at[2] < 0xb0)))
            return true;
    return false;
}

// Of a relative entry. No workspace path has such a component.
static bool has_idle_component(sb_arena *arena, const char *entry)
{
    const char *pattern = entry + (*entry == '!');
    const char *enclosed = arena_format(arena, "/%s/", text_starts_with(entry, "./") ? entry + 2 : pattern);
    return strstr(pattern, "//") || strstr(enclosed, "/../") || strstr(enclosed, "/./");
}

const char *policy_path_flaw(sb_arena *arena, const sb_site *site, const char *entry)
{
    const char *host = host_path_of(arena, site, entry);
    if (host && exists(host))
        return NULL;
    // The workspace's own path is no pattern.
    const char *pattern = part_in_workspace(arena, site, host) ?: entry;
    if (*entry == '~' && strpbrk(pattern, "*?["))
        return arena_format(arena, "free of wildcards in entries that start with ~, unlike \"%s\"", entry);
    if (has_separating_backslash(arena, entry))
        return arena_format(arena, "patterns with / between directories, unlike \"%s\"", entry);
    if (!host && !text_equal(entry, ".") && has_idle_component(arena, entry))
        return arena_format(arena,
                            "patterns without `..`, an inner `.` or a doubled slash, unlike \"%s\"; a path "
                            "outside the workspace starts with / or ~/",
                            entry);
    if (*entry == '#')
        return arena_format(arena, "free of comments: \"%s\" needs a backslash before its #", entry);
    if (has_separate_accent(pattern) && *entry != '~')
        return arena_format(arena,
                            "free of accents that are separate characters: type \"%s\" again, or if the name "
                            "is stored that way put a backslash before each accent",
                            entry);
    if (names_host_path(arena, entry) || pattern_is_well_formed(pattern))
        return NULL;
    return arena_format(arena,
                        "well-formed patterns: \"%s\" has an open [, an unknown [:class:] or a backslash at "
                        "its end, or is blank",
                        entry);
}

// `/x` is both a pattern anchored at the workspace and a host path. `~/x` is only the latter. A host
// path that lies in the workspace stands for itself, as `app/[id]` may, and for what it matches as a pattern.
static void add_entry(sb_arena *arena, const sb_site *site, const char *entry, bool exempts,
                      sb_texts *patterns, sb_texts *hosts)
{
    const char *host = host_path_of(arena, site, entry), *inside = part_in_workspace(arena, site, host);
    bool whole = text_equal(entry, ".") || text_equal(entry, "./");
    if (!host || *entry == '/')
        SB_PUSH(arena, patterns, whole ? "/*" : entry + (text_starts_with(entry, "./") ? 1 : 0));
    if (host && !inside && hosts)
        SB_PUSH(arena, hosts, host);
    if (!inside)
        return;
    const char *itself = *inside ? pattern_of_path(arena, inside) : "/*";
    SB_PUSH(arena, patterns, itself);
    // Whoever exempts a file that is there means no other.
    if (*inside && !text_equal(itself + 1, inside) && !(exempts && exists(host)))
        SB_PUSH(arena, patterns, arena_format(arena, "/%s", inside));
}

void policy_allow_read(sb_arena *arena, const sb_site *site, const char *entry, sb_policy *policy)
{
    add_entry(arena, site, entry, true, &policy->exempt, &policy->host_exposed);
    // Exposing the whole workspace must not lay its secrets open in passing.
    if (policy->exempt.count && text_equal(policy->exempt.items[policy->exempt.count - 1], "/*"))
        policy->exempt.count--;
}

void policy_deny_read(sb_arena *arena, const sb_site *site, const char *entry, sb_policy *policy)
{
    add_entry(arena, site, entry, false, &policy->hidden, &policy->host_hidden);
}

// Of the host's paths, a run can write only the workspace. So one that holds it stands for all of it.
void policy_deny_write(sb_arena *arena, const sb_site *site, const char *entry, sb_policy *policy)
{
    const char *host = host_path_of(arena, site, entry);
    bool holds_workspace = host && path_below(site_resolve(arena, host), site->workspace_path);
    add_entry(arena, site, holds_workspace ? "." : entry, false, &policy->denied, NULL);
}
