#include "fsreader/read/drafted.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/checkpoints.h"
#include "common/store/draft_files.h"
#include "fsreader/read/lookup.h"

#include <stdlib.h>
#include <string.h>

#define SHOWN "%.1024s"

// What the draft says of one path.
typedef struct {
    sb_arena arena;
    const char *path;
    const sb_change *change;
    bool leads_to_changes;
    bool in_new_directory; // so the workspace may have anything there
} place;

#define SCOPED_PLACE __attribute__((cleanup(place_release))) place

static void place_release(place *self)
{
    arena_release(&self->arena);
}

static SB_RESULT reread(kept_draft *kept, const char *name)
{
    arena_release(&kept->arena);
    kept->draft = (sb_draft){arena_text(&kept->arena, name), kept->draft.shelf, kept->draft.dir};
    sb_error error = draft_read(&kept->arena, &kept->draft, true);
    kept->draft.checkpoints.count = error ? 0 : kept->draft.checkpoints.count;
    return error;
}

sb_error drafted_open(kept_draft *kept, os_dir drafts, const char *name, drafted_view *drafted)
{
    SCOPED_DRAFT found = NO_DRAFT;
    bool sealed = false;
    if (!*name)
        return SB_OK;
    SB_TRY(error_unless(draft_open(drafts, drafted->view->site->workspace_id, name, &found), SB_NOT_FOUND));
    if (found.dir != OS_NONE)
        SB_TRY(change_set_exists(found.dir, &sealed));
    if (!sealed)
        return draft_check_name(name);
    drafted->draft = &kept->draft;
    kept->draft.shelf = os_take(&found.shelf);
    kept->draft.dir = os_take(&found.dir);
    bool known = kept->draft.checkpoints.count && kept->draft.header.info.named &&
                 !checkpoints_catch_up(&kept->arena, &kept->draft);
    return known ? SB_OK : reread(kept, name);
}

void drafted_close(drafted_view *drafted)
{
    if (drafted->draft)
        draft_close(drafted->draft);
}

static SB_RESULT check_change(const sb_change *change, const char *path, bool is_target)
{
    unsigned kind = change->after.kind;
    if (change->withheld || change->hidden)
        return tool_path_refuse_hidden(path);
    if (kind == OS_ABSENT)
        return error_new(SB_NO_FILE, SHOWN " does not exist", path);
    if (kind == OS_FILE && !is_target)
        return error_new(SB_NOT_DIRECTORY, SHOWN " is not a directory", change->path);
    return tool_path_check_kind(change->path, &(os_status){kind, .links = 1});
}

static SB_RESULT locate(const drafted_view *drafted, sb_bytes sent, place *found)
{
    read_view *view = drafted->view;
    if (!drafted->draft)
        return SB_OK;
    change_list changes = drafted->draft->changes;
    SB_TRY(tool_path_take(&found->arena, view->site->workspace, sent, &found->path));
    SB_TRY(site_check_workspace(view->site));
    SB_TRY(census_refresh(&view->census, view->site, &view->rules));
    const char *path = found->path;
    found->change = change_find(changes, path);
    found->leads_to_changes = changes_reach(changes, path);
    bool is_directory = !found->change || found->change->after.kind == OS_DIRECTORY;
    if (found->leads_to_changes && lookup_judge(view, path, is_directory) & RULE_HIDDEN)
        return tool_path_refuse_hidden(path);
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        const sb_change *above =
            change_find(changes, arena_copy(&found->arena, path, (size_t)(slash - path)));
        if (above)
            SB_TRY(check_change(above, path, false));
        found->in_new_directory |= above && above->before.kind != OS_DIRECTORY;
    }
    return found->change ? check_change(found->change, path, true) : SB_OK;
}

static bool finds_no_directory(sb_error error)
{
    return error_is(error, SB_NO_FILE) || error_is(error, SB_NOT_DIRECTORY) || error_is(error, SB_DENIED);
}

// The draft's directory covers the file or link that the workspace has under its name.
static SB_RESULT as_drafted(const place *found, sb_error error)
{
    return found->in_new_directory && finds_no_directory(error)
               ? error_new(SB_NO_FILE, SHOWN " does not exist", found->path)
               : error;
}

static SB_RESULT load(const drafted_view *drafted, const sb_change *change, sb_buffer *content)
{
    SCOPED_FILES files = draft_files_of(drafted->draft->dir, OS_NONE);
    bool suspect = lookup_judge(drafted->view, change->path, false) & RULE_SUSPECT;
    if (suspect && change->after.size > RULES_SUSPECT_MAX)
        return tool_path_refuse_hidden(change->path);
    SB_TRY(draft_damaged(drafted->draft, draft_load(&files, change, false, content)));
    if (!suspect || !lookup_is_secret(drafted->view, change->path, content))
        return SB_OK;
    buffer_resize(content, 0);
    return tool_path_refuse_hidden(change->path);
}

static SB_RESULT check_visible(const drafted_view *drafted, const sb_change *change)
{
    SB_SCOPED_BUFFER content = {0};
    bool suspect =
        change->after.kind == OS_FILE && lookup_judge(drafted->view, change->path, false) & RULE_SUSPECT;
    return suspect ? load(drafted, change, &content) : SB_OK;
}

sb_error drafted_content(const drafted_view *drafted, sb_bytes path, read_limit limit, sb_buffer *content,
                         sb_file_state *state)
{
    SCOPED_PLACE found = {0};
    SB_TRY(locate(drafted, path, &found));
    if (!found.leads_to_changes)
        return as_drafted(&found, read_content(drafted->view, path, limit, content, state));
    if (!found.change || found.change->after.kind == OS_DIRECTORY)
        return error_new(SB_IS_DIRECTORY, SHOWN " is a directory", *found.path ? found.path : ".");
    if (found.change->after.size > limit.most)
        return read_over_limit(found.path, "bytes", limit);
    SB_TRY(load(drafted, found.change, content));
    *state = found.change->after;
    state->size = content->size;
    return SB_OK;
}

sb_error drafted_state(const drafted_view *drafted, sb_bytes path, sb_file_state *state)
{
    SCOPED_PLACE found = {0};
    SB_TRY(locate(drafted, path, &found));
    if (found.change) {
        *state = found.change->after;
        return check_visible(drafted, found.change);
    }
    sb_error error = read_state(drafted->view, path, state);
    if (!found.leads_to_changes || (error ? !finds_no_directory(error) : state->kind == OS_DIRECTORY))
        return as_drafted(&found, error);
    *state = (sb_file_state){OS_DIRECTORY, 0755, .target = ""};
    return SB_OK;
}

static void add_drafted(const drafted_view *drafted, sb_arena *arena, const char *directory,
                        read_entries *entries)
{
    change_list changes = drafted->draft->changes;
    sb_texts children = changes_children(arena, changes, directory);
    SB_EACH(child, children) {
        const sb_change *change = change_find(changes, *child);
        unsigned kind = change ? change->after.kind : OS_DIRECTORY;
        bool listed = (kind == OS_FILE || kind == OS_DIRECTORY) &&
                      !(lookup_judge(drafted->view, *child, kind == OS_DIRECTORY) & RULE_HIDDEN) &&
                      !(change && (change->withheld || change->hidden || check_visible(drafted, change)));
        if (listed)
            SB_PUSH(arena, entries, (sb_directory_entry){path_name(*child), kind});
    }
}

sb_error drafted_listing(const drafted_view *drafted, sb_arena *arena, sb_bytes path, read_entries *entries)
{
    SCOPED_PLACE found = {0};
    read_entries real = {0};
    SB_TRY(locate(drafted, path, &found));
    if (found.change && found.change->after.kind != OS_DIRECTORY)
        return error_new(SB_NOT_DIRECTORY, SHOWN " is not a directory", found.path);
    sb_error error = read_listing(drafted->view, arena, path, (read_limit){UINT64_MAX, NULL}, &real);
    *entries = real;
    if (!found.leads_to_changes || (error && !finds_no_directory(error)))
        return as_drafted(&found, error);
    *entries = (read_entries){0};
    SB_EACH(entry, real) {
        const char *inner = path_join(&found.arena, found.path, entry->name);
        if (!change_find(drafted->draft->changes, inner) && !changes_reach(drafted->draft->changes, inner))
            SB_PUSH(arena, entries, *entry);
    }
    add_drafted(drafted, arena, found.path, entries);
    if (entries->count)
        qsort(entries->items, entries->count, sizeof(sb_directory_entry), text_order);
    return SB_OK;
}
