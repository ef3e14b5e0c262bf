#include "common/store/selection.h"

#include "common/git/layout.h"
#include "common/os/names.h"
#include "common/paths/path.h"

#include <string.h>

// Shells complete "./src/", and "." is the whole workspace. NULL if it is no workspace path.
static const char *tidied(sb_arena *arena, const char *given)
{
    SB_SCOPED_BUFFER path = {0};
    given = os_path_from_user(arena, given);
    if (!*given || path_is_absolute(given))
        return NULL;
    for (size_t size; *given; given += size + (given[size] == '/')) {
        size = strcspn(given, "/");
        if (size > 1 || (size && *given != '.'))
            path_push(&path, arena_copy(arena, given, size));
    }
    return !path.size || path_is_valid(buffer_text(&path)) ? arena_text(arena, buffer_text(&path)) : NULL;
}

static void mark(sb_arena *arena, change_list changes, sb_texts paths, bool value, bool *chosen,
                 sb_texts *unknown)
{
    SB_EACH(given, paths) {
        const char *path = tidied(arena, *given);
        size_t first = path ? change_position(changes, path) : 0;
        size_t end = path ? change_position_past(changes, path) : 0;
        if (first == end)
            SB_PUSH(arena, unknown, *given);
        for (size_t i = first; i < end; i++)
            chosen[i] = value;
    }
}

sb_error selection_mark(const sb_draft *draft, sb_texts only, sb_texts except, bool all, bool *chosen)
{
    SB_SCOPED_ARENA arena = {0};
    sb_texts unknown = {0};
    for (size_t i = 0; all && !only.count && i < draft->changes.count; i++)
        chosen[i] = true;
    mark(&arena, draft->changes, only, true, chosen, &unknown);
    mark(&arena, draft->changes, except, false, chosen, &unknown);
    if (!unknown.count)
        return SB_OK;
    sb_error error = error_new(SB_NOT_FOUND, "draft %s changes nothing at \"%.1024s\"%s", draft->id,
                               unknown.items[0], unknown.count > 1 ? " and other paths" : "");
    return error_about(error_remedy(error,
                                    "Give paths from the workspace's root, as `ysb changes %s` lists them.",
                                    draft->id),
                       unknown);
}

sb_error selection_narrow(sb_arena *arena, sb_draft *draft, sb_texts only, sb_texts except)
{
    if (!only.count && !except.count)
        return SB_OK;
    bool *chosen = SB_NEW(arena, bool, draft->changes.count);
    SB_TRY(selection_mark(draft, only, except, true, chosen));
    change_list narrowed = {0};
    for (size_t i = 0; i < draft->changes.count; i++)
        if (chosen[i])
            SB_PUSH(arena, &narrowed, draft->changes.items[i]);
    draft->changes = narrowed;
    return SB_OK;
}

void selection_add_objects(change_list changes, bool *chosen)
{
    SB_SCOPED_ARENA arena = {0};
    const char *served = "";
    for (size_t i = 0; i < changes.count; i++) {
        const sb_change *change = &changes.items[i];
        bool points = chosen[i] && change->after.kind == OS_FILE && !git_store_owner(change->path);
        size_t size = points ? git_bookkeeping_owner(change->path) : 0;
        if (!size || (strlen(served) == size && path_below(served, change->path)))
            continue;
        served = arena_copy(&arena, change->path, size);
        const char *store = path_join(&arena, served, "objects");
        for (size_t k = change_position(changes, store), end = change_position_past(changes, store); k < end;
             k++)
            chosen[k] |= changes.items[k].before.kind == OS_ABSENT && git_store_owner(changes.items[k].path);
    }
}

void selection_complete(change_list changes, bool *chosen, bool backwards)
{
    SB_SCOPED_ARENA arena = {0};
    SB_LIST(size_t) above = {0};
    size_t *parents = SB_NEW(&arena, size_t, changes.count);
    for (size_t i = 0; i < changes.count; i++) {
        while (above.count &&
               !path_below(changes.items[above.items[above.count - 1]].path, changes.items[i].path))
            above.count--;
        parents[i] = above.count ? above.items[above.count - 1] : i;
        SB_PUSH(&arena, &above, i);
    }
    // Innermost first, so that what a directory takes on reaches the one above it.
    for (size_t i = changes.count; i-- > 0;) {
        const sb_change *parent = &changes.items[parents[i]];
        bool was_directory = (backwards ? parent->after : parent->before).kind == OS_DIRECTORY;
        bool will_be = (backwards ? parent->before : parent->after).kind == OS_DIRECTORY;
        if (chosen[i] ? will_be && !was_directory : was_directory && !will_be)
            chosen[parents[i]] = chosen[i];
    }
}
