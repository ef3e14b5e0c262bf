#include "fsreader/read/lookup.h"

#include "common/base/text.h"
#include "common/git/includes.h"
#include "common/paths/git_credentials.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

#include <string.h>

#define SHOWN "%.1024s"

rule_verdict lookup_linked_verdict(const read_view *view, const char *path)
{
    rule_verdict verdict = 0;
    SB_EACH(target, view->census.targets) {
        const char *rest = path_below(target->path, path);
        if (rest && (target->hidden || !*rest))
            verdict |= target->hidden ? RULE_SECRET : RULE_SUSPECT;
    }
    return verdict;
}

rule_verdict lookup_judge(const read_view *view, const char *path, bool is_directory)
{
    return *path ? rules_judge(&view->rules, path, is_directory) | lookup_linked_verdict(view, path) : 0;
}

bool lookup_is_secret(const read_view *view, const char *path, sb_buffer *content)
{
    SB_EACH(target, view->census.targets)
        if (text_equal(target->path, path) &&
            rules_is_secret(buffer_bytes(content),
                            target->link ? path_name(target->link) : GIT_INCLUDED_NAME))
            return true;
    rule_verdict verdict = rules_judge(&view->rules, path, false);
    if (!(verdict & RULE_SUSPECT) || !rules_is_secret(buffer_bytes(content), path_name(path)))
        return false;
    if (!(verdict & RULE_IN_GIT))
        return true;
    SB_SCOPED_BUFFER config = *content;
    *content = (sb_buffer){0};
    git_credentials_remove(buffer_bytes(&config), content);
    return false;
}

const char *lookup_hidden_source(const read_view *view, sb_arena *arena, const char *path)
{
    if (!(rules_judge(&view->rules, path, false) & (RULE_HIDDEN | RULE_SUSPECT)))
        SB_EACH(target, view->census.targets)
            if (target->link && path_below(target->path, path)) {
                path = target->link;
                break;
            }
    rule_verdict verdict = 0;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *above = arena_copy(arena, path, (size_t)(slash - path));
        if ((verdict = rules_step(&view->rules, verdict, above, true)) & RULE_HIDDEN)
            return above;
    }
    return path;
}

// Only to word the error: it goes down the path one component at a time.
static SB_RESULT explain_missing_parent(const read_view *view, sb_arena *arena, const char *path)
{
    OS_SCOPED os_dir reached = OS_NONE;
    SB_TRY(os_open_beneath(view->site->workspace, "", &reached));
    for (const char *name = path, *slash; (slash = strchr(name, '/')); name = slash + 1) {
        OS_SCOPED os_dir dir = os_take(&reached);
        const char *component = arena_copy(arena, name, (size_t)(slash - name));
        if (!os_open_mounted(dir, component, &reached))
            continue;
        const char *part = arena_copy(arena, path, (size_t)(slash - path));
        os_status status;
        if (lookup_judge(view, part, false) & RULE_HIDDEN || os_status_at(dir, component, &status))
            break;
        if (status.kind == OS_SYMLINK || (status.kind == OS_SPECIAL && !os_has_symlinks))
            return tool_path_check_kind(part, &status);
        if (status.kind == OS_FILE)
            return error_new(SB_NOT_DIRECTORY, SHOWN " is not a directory", part);
        break;
    }
    return error_new(SB_NO_FILE, SHOWN " does not exist", path);
}

// The one place where a path becomes a directory handle.
static SB_RESULT locate(const read_view *view, found_entry *found)
{
    sb_error error =
        os_open_mounted(view->site->workspace, path_parent(&found->arena, found->path), &found->parent);
    if (error_is(error, SB_NOT_FOUND))
        return explain_missing_parent(view, &found->arena, found->path);
    SB_TRY(error);
    return os_status_at(found->parent, found->name, &found->status);
}

static SB_RESULT meet_mount(read_view *view, found_entry *found)
{
    size_t size = tree_find_mount(view->site->workspace, found->path);
    if (!size)
        return SB_OK;
    OS_SCOPED os_dir mounted = OS_NONE;
    const char *mount = arena_copy(&found->arena, found->path, size);
    SB_TRY(os_open_mounted(view->site->workspace, mount, &mounted));
    if (site_check_mount(view->site, mounted, mount))
        return tool_path_refuse_hidden(found->path);
    census_expect(&view->census, &view->rules, mount, mounted);
    return SB_OK;
}

sb_error lookup_find(read_view *view, sb_bytes path, found_entry *found)
{
    SB_TRY(tool_path_take(&found->arena, view->site->workspace, path, &found->path));
    SB_TRY(site_check_workspace(view->site));
    SB_TRY(meet_mount(view, found));
    SB_TRY(census_refresh(&view->census, view->site, &view->rules));
    found->name = *found->path ? path_name(found->path) : ".";
    // A name that is hidden either way gets the same answer whether or not it exists.
    rule_verdict as_file = lookup_judge(view, found->path, false),
                 as_directory = lookup_judge(view, found->path, true);
    if (as_file & as_directory & RULE_HIDDEN)
        return tool_path_refuse_hidden(found->path);
    SB_TRY(locate(view, found));
    os_kind kind = found->status.kind;
    found->verdict = kind == OS_DIRECTORY ? as_directory
                     : kind == OS_ABSENT  ? as_file | as_directory
                                          : as_file;
    if (found->verdict & RULE_HIDDEN)
        return tool_path_refuse_hidden(found->path);
    return tool_path_check_kind(found->path, &found->status);
}

sb_error lookup_confirm(const read_view *view, found_entry *found, const os_status *opened)
{
    const sb_site *site = view->site;
    const char *real = path_join(&found->arena, site->workspace_path, found->path);
    os_status named = {OS_ABSENT};
    // Where the kernel can refuse links, a path that was opened as it is stored is its own final name.
    sb_error error = os_has_symlinks ? SB_OK : os_resolve(&found->arena, real, &real);
    SB_TRY(error_unless(error ? error : os_status_at(site->workspace, real, &named), SB_NOT_FOUND));
    const char *final = named.kind == OS_ABSENT ? NULL : path_below(site->workspace_path, real);
    if (!final || named.inode != opened->inode || named.device != opened->device ||
        named.birth != opened->birth)
        return error_new(SB_BUSY, SHOWN " moved while it was being read", found->path);
    if (!text_equal(final, found->path))
        found->verdict |= lookup_judge(view, final, opened->kind == OS_DIRECTORY);
    if (found->verdict & RULE_HIDDEN)
        return tool_path_refuse_hidden(found->path);
    found->path = final;
    return tool_path_check_kind(final, &named);
}

void found_release(found_entry *found)
{
    os_close(&found->parent);
    arena_release(&found->arena);
}
