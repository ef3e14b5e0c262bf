#include "fsreader/read/read.h"

#include "common/paths/path.h"
#include "common/store/content.h"
#include "fsreader/read/lookup.h"

#include <inttypes.h>

// An editor's save replaces a file under a reader, who should then simply get the new one.
enum { ATTEMPTS = 4 };

read_view read_view_new(sb_arena *arena, const sb_site *site, const sb_policy *policy)
{
    return (read_view){site, rules_build(arena, policy), census_new()};
}

sb_error read_view_prepare(read_view *view)
{
    return census_refresh(&view->census, view->site, &view->rules);
}

void read_view_release(read_view *view)
{
    census_release(&view->census);
}

sb_error read_over_limit(const char *path, const char *unit, read_limit limit)
{
    sb_error error = error_new(SB_LIMIT, "%.1024s has more than %" PRIu64 " %s",
                               *path ? path : "the workspace", limit.most, unit);
    if (!limit.setting)
        return error_remedy(error, "Read it with a command.");
    return error_remedy(error_wrap(error, SB_LIMIT, "limits.%s was passed", limit.setting),
                        "Raise limits.%s in the policy.", limit.setting);
}

// Callers know these failures by the names that their own language gives them.
static SB_RESULT named_for_callers(sb_bytes path, sb_error error)
{
    if (!error)
        return SB_OK;
    SB_SCOPED_ARENA arena = {0};
    const char *shown = arena_copy(&arena, path.data, SB_MIN(path.size, 1024));
    switch (error->code) {
    case SB_BUSY:
    case SB_NOT_FOUND: // it was there a moment before
        return error_new(SB_BEING_WRITTEN, "%s is open for writing, or keeps changing", shown);
    case SB_PERMISSION:
        return error_new(SB_UNREADABLE, "%s cannot be read: permission denied", shown);
    default:
        return error;
    }
}

static bool is_worth_repeating(sb_error error)
{
    return error_is(error, SB_BUSY) || error_is(error, SB_NOT_FOUND);
}

// Where writers cannot be held off, as with another user's file, the status has to tell of them.
static SB_RESULT load(found_entry *found, read_limit limit, sb_buffer *content)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status *before = &found->status, after;
    bool held;
    size_t got;
    SB_TRY(os_open_file(found->parent, found->name, &file, before));
    SB_TRY(os_hold_off_writers(file, &held));
    SB_TRY(tool_path_check_kind(found->path, before));
    if (before->size > limit.most)
        return read_over_limit(found->path, "bytes", limit);
    buffer_resize(content, 0);
    SB_TRY(os_read_at(file, 0, buffer_reserve(content, before->size), before->size, &got));
    buffer_resize(content, got);
    SB_TRY(os_status_of(file, &after));
    bool same = got == after.size && after.mtime == before->mtime && (held || after.ctime == before->ctime);
    return same ? SB_OK : error_new(SB_BUSY, "a file changed while it was being read");
}

static bool is_too_large_to_judge(const found_entry *found)
{
    return found->verdict & RULE_SUSPECT && found->status.size > RULES_SUSPECT_MAX;
}

// What is judged is the very bytes that are handed out.
static SB_RESULT load_and_judge(read_view *view, found_entry *found, read_limit limit, sb_buffer *content)
{
    if (is_too_large_to_judge(found))
        return tool_path_refuse_hidden(found->path);
    SB_TRY(load(found, limit, content));
    SB_TRY(lookup_confirm(view, found, &found->status));
    if (found->verdict & RULE_SUSPECT && lookup_is_secret(view, found->path, content))
        return tool_path_refuse_hidden(found->path);
    found->status.size = content->size;
    return SB_OK;
}

static SB_RESULT try_content(read_view *view, sb_bytes path, read_limit limit, sb_buffer *content,
                             sb_file_state *state)
{
    SCOPED_FOUND found = NOT_FOUND_YET;
    SB_TRY(lookup_find(view, path, &found));
    if (found.status.kind == OS_DIRECTORY)
        return error_new(SB_IS_DIRECTORY, "%.1024s is a directory", *found.path ? found.path : ".");
    SB_TRY(load_and_judge(view, &found, limit, content));
    *state = state_of(&found.status);
    return SB_OK;
}

sb_error read_content(read_view *view, sb_bytes path, read_limit limit, sb_buffer *content,
                      sb_file_state *state)
{
    sb_error error;
    int attempts = 0;
    do
        error = try_content(view, path, limit, content, state);
    while (is_worth_repeating(error) && ++attempts < ATTEMPTS);
    if (error)
        buffer_resize(content, 0);
    return named_for_callers(path, error);
}

// One that cannot be read is taken to be a secret. It may be open for writing, as no byte is handed out.
static bool holds_secret(const read_view *view, os_dir parent, const char *name, const char *path,
                         uint64_t *size)
{
    SB_SCOPED_BUFFER content = {0};
    if (content_load(parent, name, RULES_SUSPECT_MAX, &content) || lookup_is_secret(view, path, &content))
        return true;
    *size = content.size;
    return false;
}

static SB_RESULT try_state(read_view *view, sb_bytes path, sb_file_state *state)
{
    SCOPED_FOUND found = NOT_FOUND_YET;
    SB_TRY(lookup_find(view, path, &found));
    SB_TRY(lookup_confirm(view, &found, &found.status));
    if (found.verdict & RULE_SUSPECT && found.status.kind == OS_FILE &&
        holds_secret(view, found.parent, found.name, found.path, &found.status.size))
        return tool_path_refuse_hidden(found.path);
    *state = state_of(&found.status);
    return SB_OK;
}

sb_error read_state(read_view *view, sb_bytes path, sb_file_state *state)
{
    sb_error error;
    int attempts = 0;
    do
        error = try_state(view, path, state);
    while (is_worth_repeating(error) && ++attempts < ATTEMPTS);
    return named_for_callers(path, error);
}

static bool is_listed(const read_view *view, os_dir dir, rule_verdict parent, const char *path,
                      const os_entry *entry)
{
    bool is_directory = entry->kind == OS_DIRECTORY;
    if (!is_directory && entry->kind != OS_FILE)
        return false;
    rule_verdict verdict =
        rules_step(&view->rules, parent, path, is_directory) | lookup_linked_verdict(view, path);
    if (is_directory || verdict & RULE_HIDDEN)
        return !(verdict & RULE_HIDDEN);
    // Any other name of a file could be a hidden one.
    os_status status;
    return !os_status_at(dir, entry->name, &status) && status.kind == OS_FILE && status.links == 1 &&
           !(verdict & RULE_SUSPECT && holds_secret(view, dir, entry->name, path, &status.size));
}

static SB_RESULT try_listing(read_view *view, sb_arena *arena, sb_bytes path, read_limit limit,
                             read_entries *entries)
{
    SCOPED_FOUND found = NOT_FOUND_YET;
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries all;
    SB_TRY(lookup_find(view, path, &found));
    if (found.status.kind != OS_DIRECTORY)
        return error_new(SB_NOT_DIRECTORY, "%.1024s is not a directory", found.path);
    SB_TRY(os_open_mounted(found.parent, found.name, &dir));
    SB_TRY(os_status_of(dir, &found.status));
    SB_TRY(os_list(&found.arena, dir, &all));
    SB_TRY(lookup_confirm(view, &found, &found.status));

    SB_SCOPED_BUFFER inner = {0};
    buffer_add_text(&inner, found.path);
    *entries = (read_entries){0};
    SB_EACH(entry, all) {
        size_t size = path_push(&inner, entry->name);
        if (is_listed(view, dir, found.verdict, buffer_text(&inner), entry))
            SB_PUSH(arena, entries, (sb_directory_entry){arena_text(arena, entry->name), entry->kind});
        if (entries->count > limit.most)
            return read_over_limit(found.path, "entries", limit);
        buffer_resize(&inner, size);
    }
    return SB_OK;
}

sb_error read_listing(read_view *view, sb_arena *arena, sb_bytes path, read_limit limit,
                      read_entries *entries)
{
    sb_error error;
    int attempts = 0;
    do
        error = try_listing(view, arena, path, limit, entries);
    while (is_worth_repeating(error) && ++attempts < ATTEMPTS);
    return named_for_callers(path, error);
}
