#include "common/git/layout.h"

#include "common/base/text.h"
#include "common/paths/path.h"

#include <string.h>

const char *git_inner_path(const char *path)
{
    for (const char *at = path; (at = strstr(at, GIT_DIR "/")); at++)
        if (at == path || at[-1] == '/')
            return at + sizeof GIT_DIR;
    return NULL;
}

static bool ends_with(const char *text, const char *ending)
{
    size_t size = strlen(text), tail = strlen(ending);
    return size >= tail && text_equal(text + size - tail, ending);
}

// The first place where a component may be at the top of a git directory, and `fits`. The git directories
// of submodules and worktrees nest, and a submodule's name may hold slashes.
static const char *find_at_top(const char *path, bool (*fits)(const char *rest))
{
    const char *rest = git_inner_path(path);
    if (!rest || fits(rest))
        return rest;
    if (!path_below("modules", rest) && !path_below("worktrees", rest))
        return NULL;
    rest = strchr(rest, '/');
    while (rest && (rest = strchr(rest + 1, '/')))
        if (fits(rest + 1))
            return rest + 1;
    return NULL;
}

static bool is_in_store(const char *rest)
{
    const char *large = path_below("lfs", rest), *inside = path_below("objects", large ? large : rest);
    if (!inside)
        return large && !*large;
    if (text_starts_with(inside, "pack/"))
        return text_starts_with(inside, "pack/pack-") && !ends_with(inside, ".keep") &&
               !ends_with(inside, ".lock");
    return !*inside || text_equal(inside, "pack") ||
           (strspn(inside, "0123456789abcdef") == 2 && (!inside[2] || inside[2] == '/') &&
            !inside[strspn(inside, "0123456789abcdef/")]);
}

// A branch may be called anything.
static bool is_ref(const char *rest)
{
    return text_starts_with(rest, "refs/") || text_starts_with(rest, "logs/");
}

static bool is_ref_or_in_store(const char *rest)
{
    return is_ref(rest) || is_in_store(rest);
}

size_t git_store_owner(const char *path)
{
    const char *rest = find_at_top(path, is_ref_or_in_store);
    return rest && !is_ref(rest) ? (size_t)(rest - path) - 1 : 0;
}

static bool is_ref_or_last(const char *rest)
{
    return is_ref(rest) || !strchr(rest, '/');
}

static bool is_at_top(const char *path, const char *name)
{
    const char *rest = text_equal(path_name(path), name) ? find_at_top(path, is_ref_or_last) : NULL;
    return rest && !is_ref(rest);
}

bool git_is_index(const char *path)
{
    return is_at_top(path, "index");
}

bool git_is_config_name(const char *name)
{
    return (text_starts_with(name, "config") && strchr(".-_", name[strlen("config")])) ||
           ends_with(name, ".config") || ends_with(name, ".inc") || strstr(name, "gitconfig");
}

static bool is_bookkeeping(const char *rest);

bool git_is_config(const char *path)
{
    const char *name = path_name(path);
    if (git_is_config_name(name))
        return is_at_top(path, name);
    bool passing =
        git_is_lock(path) || text_starts_with(name, "index.") || text_starts_with(name, "packed-refs.");
    return git_inner_path(path) == name && !is_bookkeeping(name) && !passing;
}

static const char *below_logs(const char *path)
{
    const char *rest = find_at_top(path, is_ref);
    return rest ? path_below("logs", rest) : NULL;
}

const char *git_ref_name(const char *path)
{
    const char *rest = find_at_top(path, is_ref);
    return rest && text_starts_with(rest, "refs/") ? rest : NULL;
}

bool git_is_reflog(const char *path)
{
    const char *log = below_logs(path);
    return log && !git_is_lock(path) &&
           (text_equal(log, "HEAD") || text_equal(log, "head") || text_starts_with(log, "refs/"));
}

const char *git_fetched_refs_of_logs(sb_arena *arena, const char *directory)
{
    const char *refs = below_logs(directory);
    if (!refs || !text_starts_with(refs, "refs/") || path_below("refs/heads", refs))
        return NULL;
    return arena_format(arena, "%.*s%s", (int)(refs - strlen("logs/") - directory), directory, refs);
}

bool git_is_lock(const char *path)
{
    return ends_with(path, ".lock") && git_inner_path(path);
}

static bool is_bookkeeping(const char *rest)
{
    static const char *const trees[] = {"refs",         "logs",         "rr-cache",  "reftable",
                                        "rebase-merge", "rebase-apply", "sequencer", "branches"},
                             *const beginnings[] = {"MERGE_", "BISECT_", "sharedindex.",
                                                    "objects/info/commit-graph",
                                                    "objects/pack/multi-pack-index"},
                             *const names[] = {"index",      "packed-refs",  "AUTO_MERGE",
                                               "SQUASH_MSG", "description",  "info",
                                               "info/refs",  "objects/info", "objects/info/packs",
                                               "modules",    "gc.log"};
    for (size_t i = 0; i < SB_COUNT(trees); i++)
        if (path_below(trees[i], rest))
            return true;
    for (size_t i = 0; i < SB_COUNT(beginnings); i++)
        if (text_starts_with(rest, beginnings[i]))
            return true;
    for (size_t i = 0; i < SB_COUNT(names); i++)
        if (text_equal(rest, names[i]))
            return true;
    return is_in_store(rest) ||
           (!strchr(rest, '/') && (ends_with(rest, "HEAD") || ends_with(rest, "_EDITMSG")));
}

size_t git_bookkeeping_owner(const char *path)
{
    const char *rest = find_at_top(path, is_bookkeeping), *inner = git_inner_path(path);
    if (!rest)
        return 0;
    bool of_worktree =
        text_starts_with(inner, "worktrees/") && strchr(inner + strlen("worktrees/"), '/') + 1 == rest;
    return (size_t)((of_worktree ? inner : rest) - path) - 1;
}

bool git_is_own_directory(const char *name)
{
    return is_bookkeeping(name) || text_equal(name, "hooks") || text_equal(name, "worktrees") ||
           text_equal(name, "remotes") || text_equal(name, "svn") || text_equal(name, "annex");
}
