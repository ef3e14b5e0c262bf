// Between runs, the owner can read all of a draft's content and change its directories. An overlay shows
// modes as they are, so the few that forbid this are put on only for a run.
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/named/earlier.h"
#include "launcher/draft/named/named.h"

#include <string.h>

#define CLOSED_MARK "closed"

typedef struct {
    const char *path;
    uint32_t mode;
} wanted_mode;

typedef struct {
    sb_arena arena;
    named_draft *named;
    const sb_survey *survey;
    SB_LIST(wanted_mode) wanted; // in tree order
    bool closes;
} dresser;

static uint32_t needed_by(unsigned kind)
{
    return kind == OS_DIRECTORY ? 0700 : kind == OS_FILE ? 0400 : 0;
}

// A directory without a change of its own has the mode that the workspace's has now.
static void mirror(dresser *self, const char *path)
{
    survey_dir *dir;
    const listed_entry *entry = survey_locate(self->survey, path, &dir);
    const survey_dir *real = survey_hides(dir, entry) ? NULL : survey_child(dir, entry);
    if (!real)
        return;
    const sb_listing *listing = real->listing;
    bool closed = (listing->mode & 0700) != 0700;
    self->closes |= closed;
    if (closed || !listing->ctime || listing->ctime >= self->named->dressed)
        SB_PUSH(&self->arena, &self->wanted, (wanted_mode){arena_text(&self->arena, path), listing->mode});
}

static void mirror_parents(dresser *self, const char *path, const char *previous)
{
    SB_SCOPED_BUFFER above = {0};
    size_t shared = 0;
    while (path[shared] && path[shared] == previous[shared])
        shared++;
    for (const char *slash = path + shared; (slash = strchr(slash, '/')); slash++) {
        buffer_add(&above, path + above.size, (size_t)(slash - path) - above.size);
        if (!earlier_find(self->named->draft.changes, buffer_text(&above)))
            mirror(self, buffer_text(&above));
    }
}

static void list_wanted(dresser *self)
{
    change_list changes = self->named->draft.changes;
    const char *previous = "";
    size_t own_until = 0; // up to here, every parent has a change of its own
    for (size_t i = 0; i < changes.count; i++) {
        const sb_change *change = &changes.items[i];
        if (i >= own_until && !change->withheld) {
            mirror_parents(self, change->path, previous);
            previous = change->path;
            if ((change->before.kind == OS_DIRECTORY) != (change->after.kind == OS_DIRECTORY))
                own_until = change_position_past(changes, change->path);
        }
        uint32_t needed = needed_by(change->after.kind);
        if ((change->after.mode & needed) != needed && !change->withheld) {
            self->closes = true;
            SB_PUSH(&self->arena, &self->wanted, (wanted_mode){change->path, (uint32_t)change->after.mode});
        }
    }
}

static SB_RESULT dress(dresser *self)
{
    OS_SCOPED os_file mark = OS_NONE;
    SCOPED_CURSOR cursor = cursor_at(self->named->content);
    list_wanted(self);
    if (self->closes)
        SB_TRY(os_open_or_create(self->named->draft.dir, CLOSED_MARK, &mark));
    for (size_t i = self->wanted.count; i-- > 0;) {
        const wanted_mode *wanted = &self->wanted.items[i];
        os_dir parent;
        os_status status;
        SB_TRY(cursor_status(&cursor, wanted->path, &parent, &status));
        if (needed_by(status.kind) && status.mode != wanted->mode)
            SB_TRY(os_set_mode_at(parent, path_name(wanted->path), wanted->mode));
    }
    self->named->dressed = self->survey->start;
    return SB_OK;
}

sb_error named_close_modes(named_draft *named, const sb_survey *survey)
{
    dresser self = {.named = named, .survey = survey};
    sb_error error = dress(&self);
    named->closed_paths.count = 0;
    for (size_t i = 0; self.closes && i < self.wanted.count; i++)
        SB_PUSH(&named->closed_arena, &named->closed_paths,
                arena_text(&named->closed_arena, self.wanted.items[i].path));
    arena_release(&self.arena);
    return error;
}

static SB_RESULT open_up(os_dir dir, const char *name, const os_status *status)
{
    uint32_t needed = needed_by(status->kind);
    return (status->mode & needed) == needed ? SB_OK : os_set_mode_at(dir, name, status->mode | needed);
}

static SB_RESULT open_listed(const named_draft *named)
{
    SCOPED_CURSOR cursor = cursor_at(named->content);
    SB_EACH(path, named->closed_paths) {
        os_dir parent;
        os_status status;
        SB_TRY(cursor_status(&cursor, *path, &parent, &status));
        SB_TRY(open_up(parent, path_name(*path), &status));
    }
    return os_remove(named->draft.dir, CLOSED_MARK, OS_FILE);
}

sb_error named_open_modes(named_draft *named)
{
    sb_error error = named->closed_paths.count ? open_listed(named) : SB_OK;
    named->closed_paths = (sb_texts){0};
    arena_release(&named->closed_arena);
    return error;
}

static SB_RESULT open_any(void *context, os_dir dir, const os_entry *entry, bool *enter)
{
    (void)context;
    os_status status;
    SB_TRY(os_status_at(dir, entry->name, &status));
    *enter = status.kind == OS_DIRECTORY;
    return open_up(dir, entry->name, &status);
}

sb_error named_recover_modes(named_draft *named)
{
    os_status mark;
    SB_TRY(os_status_at(named->draft.dir, CLOSED_MARK, &mark));
    if (mark.kind == OS_ABSENT)
        return SB_OK;
    SB_TRY(tree_walk(named->draft.dir, DRAFT_CONTENT, &(tree_visitor){NULL, open_any, NULL}));
    return os_remove(named->draft.dir, CLOSED_MARK, OS_FILE);
}
