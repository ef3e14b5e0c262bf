// Brings a named draft's content in line with its log. Each version of a file is in exactly one place
// (common/store/draft_files.h), so what is left to do can be told from the names alone.
#include "common/base/text.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/checkpoints.h"
#include "common/store/content.h"
#include "common/store/draft_files.h"
#include "launcher/draft/layer.h"
#include "launcher/draft/named/earlier.h"
#include "launcher/draft/named/move.h"
#include "launcher/draft/named/named.h"

#include <string.h>

enum { USUAL_DIRECTORY_MODE = 0755 };

typedef struct {
    const sb_draft *draft;
    bool mountable;
    parent_cursor workspace;
    parent_cursor content;
    parent_cursor incoming; // of the checkpoint `incoming_from`
    uint64_t incoming_from;
    os_dir versions;
    const char *placed;  // every change beneath this path is in place
    const char *cleared; // and beneath this one there is nothing
} follower;

static void follower_release(follower *self)
{
    cursor_release(&self->workspace);
    cursor_release(&self->content);
    cursor_release(&self->incoming);
    os_close(&self->incoming.root);
    os_close(&self->versions);
}

// SB_NOT_FOUND if that run's files have all moved on.
static SB_RESULT incoming_parent(follower *self, const sb_change *change, os_dir *parent)
{
    uint64_t checkpoint = version_checkpoint(change->version);
    if (self->incoming_from != checkpoint) {
        cursor_release(&self->incoming);
        os_close(&self->incoming.root);
        self->incoming_from = checkpoint;
        SB_TRY(os_open_beneath(self->draft->dir, incoming_name(checkpoint).text, &self->incoming.root));
    }
    if (self->incoming.root == OS_NONE)
        return error_new(SB_NOT_FOUND, "its copy of %s is missing", change->path);
    return cursor_parent(&self->incoming, change->path, parent);
}

static bool is_wanted(const follower *self, const char *path, uint64_t version)
{
    const sb_change *current = earlier_find(self->draft->changes, path);
    return current && current->version == version;
}

static SB_RESULT put_aside(const follower *self, sb_error unreachable, os_dir parent, const char *path,
                           uint64_t version)
{
    sb_error error = unreachable
                         ? unreachable
                         : move_file(parent, path_name(path), self->versions, version_name(version).text);
    return error_unless(error_unless(error, SB_NOT_FOUND), SB_EXISTS);
}

// In the log's order: by the time that a version is displaced, it is aside already or at its path.
static SB_RESULT clear_the_way(follower *self, size_t number)
{
    SB_EACH(change, self->draft->checkpoints.items[number].altered) {
        os_dir parent = OS_NONE;
        if (change->old_version && !is_wanted(self, change->path, change->old_version)) {
            sb_error error = cursor_parent(&self->content, change->path, &parent);
            SB_TRY(put_aside(self, error, parent, change->path, change->old_version));
        }
        if (version_checkpoint(change->version) == number &&
            !is_wanted(self, change->path, change->version)) {
            sb_error error = incoming_parent(self, change, &parent);
            SB_TRY(put_aside(self, error, parent, change->path, change->version));
        }
    }
    return SB_OK;
}

// Without a change of its own, a directory only leads to changes, and looks like the workspace's.
static SB_RESULT place_directory(follower *self, os_dir parent, const char *path, const sb_change *change)
{
    const char *name = path_name(path);
    os_status status, real = {OS_ABSENT};
    os_dir real_parent;
    SB_TRY(os_status_at(parent, name, &status));
    if (status.kind != OS_DIRECTORY) {
        if (status.kind != OS_ABSENT)
            SB_TRY(os_remove(parent, name, status.kind));
        SB_TRY(os_make_dir(parent, name));
    }
    if (!change)
        sb_ignore(cursor_status(&self->workspace, path, &real_parent, &real));
    uint64_t mode = change                      ? change->after.mode
                    : real.kind == OS_DIRECTORY ? real.mode
                                                : USUAL_DIRECTORY_MODE;
    return os_set_mode_at(parent, name, (uint32_t)mode | 0700);
}

// Leaves OS_NONE if something above the path is no directory in the draft.
static SB_RESULT make_way_to(follower *self, const char *path, os_dir *parent)
{
    sb_error error = cursor_parent(&self->content, path, parent);
    if (!error_is(error, SB_NOT_FOUND))
        return error;
    SB_SCOPED_BUFFER above = {0};
    SCOPED_TRAIL trail = {.root = self->content.root};
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        buffer_add(&above, path + above.size, (size_t)(slash - path) - above.size);
        const sb_change *change = earlier_find(self->draft->changes, buffer_text(&above));
        if (change && change->after.kind != OS_DIRECTORY)
            return SB_OK;
        SB_TRY(place_directory(self, trail_top(&trail), buffer_text(&above), change));
        SB_TRY(trail_enter(&trail, path_name(buffer_text(&above))));
    }
    return cursor_parent(&self->content, path, parent);
}

static SB_RESULT move_in(os_dir from_dir, const char *from, os_dir parent, const char *name)
{
    sb_error error = move_file(from_dir, from, parent, name);
    if (!error_is(error, SB_EXISTS))
        return error;
    SB_TRY(tree_remove(parent, name));
    return move_file(from_dir, from, parent, name);
}

static SB_RESULT place_file(follower *self, os_dir parent, const sb_change *change)
{
    const char *name = path_name(change->path);
    os_dir from;
    os_status status;
    sb_error error = incoming_parent(self, change, &from);
    if (!error)
        error = move_in(from, name, parent, name);
    if (error_is(error, SB_NOT_FOUND))
        error = move_in(self->versions, version_name(change->version).text, parent, name);
    SB_TRY(error_unless(error, SB_NOT_FOUND));
    SB_TRY(os_status_at(parent, name, &status));
    if (status.kind != OS_FILE)
        return error_new(SB_NOT_FOUND, "its copy of %s is missing", change->path);
    SB_TRY(draft_check_file(self->draft->dir, change, &status));
    return status.mtime == change->after.mtime ? SB_OK : os_set_time_at(parent, name, change->after.mtime);
}

static SB_RESULT place(follower *self, const char *path, const sb_change *change)
{
    os_dir parent;
    const char *name = path_name(path);
    SB_TRY(make_way_to(self, path, &parent));
    if (parent == OS_NONE)
        return SB_OK;
    if (!change || change->after.kind == OS_DIRECTORY)
        return place_directory(self, parent, path, change);
    if (change->after.kind == OS_FILE)
        return place_file(self, parent, change);
    SB_TRY(tree_remove(parent, name));
    if (change->after.kind == OS_ABSENT)
        return layer_mark_removal(parent, name);
    SB_TRY(os_make_link(parent, name, change->after.target));
    return os_set_time_at(parent, name, change->after.mtime);
}

// With it go the directories that led only there.
static SB_RESULT take_out(follower *self, sb_arena *arena, const char *path)
{
    change_list changes = self->draft->changes;
    os_dir parent;
    for (const char *above; *(above = path_parent(arena, path)) && !changes_reach(changes, above);)
        path = above;
    self->cleared = path;
    SB_TRY(error_unless(cursor_parent(&self->content, path, &parent), SB_NOT_FOUND));
    return parent == OS_NONE ? SB_OK : tree_remove(parent, path_name(path));
}

static SB_RESULT bring_in_line(follower *self, sb_arena *arena, const char *path)
{
    change_list changes = self->draft->changes;
    const sb_change *change = earlier_find(changes, path);
    if (!self->mountable)
        return change && change->after.kind == OS_FILE ? place(self, path, change) : SB_OK;
    if (self->cleared && path_below(self->cleared, path))
        return SB_OK;
    if (!changes_reach(changes, path))
        return take_out(self, arena, path);
    if (self->placed && path_below(self->placed, path))
        return SB_OK;
    SB_TRY(place(self, path, change));
    if (change && change->after.kind != OS_DIRECTORY)
        self->cleared = path;
    if (change && (change->after.kind != OS_DIRECTORY || change->before.kind != OS_DIRECTORY))
        return SB_OK;
    // While the directory was removed, one mark stood for all of the deletions in it.
    self->placed = path;
    size_t end = change_position_past(changes, path);
    for (size_t i = change_position(changes, path); i < end; i++)
        if (!changes.items[i].withheld)
            SB_TRY(place(self, changes.items[i].path, &changes.items[i]));
    return SB_OK;
}

// A copy asks only for files, but where case is ignored a directory that is left over is in the way of its
// new spelling. Only empty ones go, since there one name could also take another's files.
static void prune(follower *self, change_refs altered)
{
    for (size_t i = altered.count; i-- > 0;) {
        SB_SCOPED_ARENA arena = {0};
        const char *path = altered.items[i]->path;
        const sb_change *change = earlier_find(self->draft->changes, path);
        if (change && (change->after.kind == OS_FILE || change->after.kind == OS_DIRECTORY))
            continue;
        for (os_dir parent; *path; path = path_parent(&arena, path)) {
            os_status status;
            if (cursor_status(&self->content, path, &parent, &status) || status.kind == OS_FILE ||
                (status.kind != OS_ABSENT && os_remove(parent, path_name(path), status.kind)))
                break;
        }
    }
    cursor_release(&self->content);
}

static SB_RESULT follow(follower *self, size_t first, size_t last)
{
    SB_SCOPED_ARENA arena = {0};
    SB_TRY(os_open_beneath(self->draft->dir, DRAFT_VERSIONS, &self->versions));
    for (size_t number = first; number <= last; number++)
        SB_TRY(clear_the_way(self, number));
    change_refs altered = checkpoints_altered(&arena, self->draft, first, last);
    if (!self->mountable)
        prune(self, altered);
    SB_EACH(change, altered)
        SB_TRY(bring_in_line(self, &arena, (*change)->path));
    cursor_release(&self->incoming);
    os_close(&self->incoming.root);
    for (size_t number = first; number <= last; number++)
        SB_TRY(tree_remove(self->draft->dir, incoming_name(number).text));
    return SB_OK;
}

sb_error named_follow(const sb_site *site, named_draft *named, bool mountable)
{
    SB_SCOPED_ARENA arena = {0};
    const sb_draft *draft = &named->draft;
    sb_layer_mark mark = checkpoints_followed(&arena, draft);
    // The renames are not flushed, so after a restart all of them are checked.
    bool trusted = *mark.boot_id && text_equal(mark.boot_id, os_boot_id()) && (mark.mountable || !mountable);
    size_t first = trusted ? mark.checkpoint + 1 : 1, last = draft->checkpoints.count - 1;
    while (last && !draft->checkpoints.items[last].altered.count)
        last--;
    named->behind = false;
    if (first > last)
        return SB_OK;
    // Its writer may have been killed before its flush.
    if (named->flushed <= last)
        SB_TRY(change_set_flush(draft->dir));
    __attribute__((cleanup(follower_release))) follower self = {
        draft, mountable, cursor_at(site->workspace), cursor_at(named->content), cursor_at(OS_NONE),
        0,     OS_NONE};
    SB_TRY(follow(&self, first, last));
    SB_SCOPED_BUFFER bytes = {0};
    message_encode(&bytes, SB_MESSAGE(&(sb_layer_mark){last, os_boot_id(), mountable}));
    return content_replace(draft->dir, DRAFT_LAYER_MARK, buffer_bytes(&bytes));
}
