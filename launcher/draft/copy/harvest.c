#include "common/base/text.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/copy/steps.h"
#include "launcher/draft/copy/transfer.h"

#include <stdlib.h>
#include <string.h>

enum { FOLDERS_AT_A_TIME = 8 };

// What the harvest knows of each folder of the index.
typedef struct {
    uint32_t mode; // as the run left it
    bool touched;
    bool gone;
    bool in_draft;
    bool spoilt; // for later runs
} finding;

typedef struct {
    sb_copy *copy;
    os_dir content;
    finding *findings;
} harvest;

typedef struct {
    sb_arena arena;
    copy_folder *folder;
    os_dir view, draft;
    copy_leavings leavings;
} workplace;

static void workplace_close(workplace *here)
{
    arena_release(&here->arena);
    os_close(&here->view);
    os_close(&here->draft);
}

static finding *finding_of(const harvest *self, const copy_folder *folder)
{
    return &self->findings[folder - self->copy->index.folders.items];
}

static bool has_known_names(const copy_folder *folder, os_dir dir)
{
    SB_SCOPED_ARENA arena = {0};
    os_entries found;
    size_t next = 0;
    if (os_list(&arena, dir, &found))
        return false;
    for (const copy_entry *entry = folder->entries; entry < folder->entries + folder->count; entry++)
        if (entry->kind != OS_ABSENT && (next == found.count || found.items[next].kind != entry->kind ||
                                         strcmp(found.items[next++].name, entry->name) != 0))
            return false;
    return next == found.count;
}

static bool is_untouched(const sb_copy *copy, const copy_folder *folder)
{
    OS_SCOPED os_dir dir = OS_NONE;
    if (os_open_beneath(copy->view, folder->path, &dir) || !index_holds(&copy->index, dir, ".", folder->mark))
        return false;
    for (const copy_entry *entry = folder->entries; entry < folder->entries + folder->count; entry++)
        if (entry->kind != OS_ABSENT && entry->kind != OS_DIRECTORY &&
            !index_holds(&copy->index, dir, entry->name, entry->mark))
            return false;
    return copy->index.records == LAYER_RECORDS_ALL || has_known_names(folder, dir);
}

static SB_RESULT look_over(void *context, size_t first, size_t end)
{
    const harvest *self = context;
    for (; first < end; first++) {
        const copy_folder *folder = &self->copy->index.folders.items[first];
        self->findings[first].touched =
            !reports_clear(self->copy, folder) && !is_untouched(self->copy, folder);
    }
    return SB_OK;
}

// Makes the folder's place in the draft, and those above it.
static SB_RESULT open_draft(const harvest *self, workplace *here)
{
    if (here->draft != OS_NONE)
        return SB_OK;
    SB_LIST(const copy_folder *) missing = {0};
    const copy_folder *folder = here->folder;
    for (; !finding_of(self, folder)->in_draft;
         folder = index_find(&self->copy->index, path_parent(&here->arena, folder->path)))
        SB_PUSH(&here->arena, &missing, folder);
    SB_TRY(os_open_beneath(self->content, folder->path, &here->draft));
    while (missing.count) {
        OS_SCOPED os_dir parent = os_take(&here->draft);
        folder = missing.items[--missing.count];
        SB_TRY(os_make_dir(parent, path_name(folder->path)));
        SB_TRY(os_open_beneath(parent, path_name(folder->path), &here->draft));
        finding_of(self, folder)->in_draft = true;
    }
    return SB_OK;
}

static SB_RESULT leave_word(const harvest *self, workplace *here, const char *name, os_kind kind)
{
    sb_arena *arena = &self->copy->index.arena;
    SB_PUSH(arena, &here->leavings.entries, (os_entry){arena_text(arena, name), 0, kind});
    return open_draft(self, here);
}

static SB_RESULT move_out(const harvest *self, workplace *here, const os_entry *found)
{
    if (found->kind == OS_SPECIAL) {
        SB_TRY(os_remove(here->view, found->name, OS_SPECIAL));
        return leave_word(self, here, found->name, OS_SPECIAL);
    }
    SB_TRY(open_draft(self, here));
    return transfer(here->view, here->draft, found);
}

static void forget(const harvest *self, workplace *here, copy_entry *entry)
{
    const copy_index *index = &self->copy->index;
    if (entry->kind == OS_DIRECTORY) {
        const char *path = path_join(&here->arena, here->folder->path, entry->name);
        for (copy_folder *below = index_find(index, path);
             below < index->folders.items + index->folders.count && path_below(path, below->path); below++) {
            finding_of(self, below)->gone = true;
            reports_stop(self->copy, below);
        }
    }
    entry->kind = OS_ABSENT;
}

// Either may be NULL.
static SB_RESULT harvest_entry(const harvest *self, workplace *here, copy_entry *entry, const os_entry *found)
{
    if (entry && entry->kind == OS_ABSENT)
        entry = NULL;
    if (!entry)
        return found ? move_out(self, here, found) : SB_OK;
    if (found && found->kind == entry->kind &&
        (entry->kind == OS_DIRECTORY ||
         index_holds(&self->copy->index, here->view, entry->name, entry->mark)))
        return SB_OK;
    forget(self, here, entry);
    return found ? move_out(self, here, found) : leave_word(self, here, entry->name, OS_ABSENT);
}

// Its parents are open already.
static SB_RESULT open_up(const harvest *self, workplace *here)
{
    const copy_folder *folder = here->folder;
    OS_SCOPED os_dir parent = OS_NONE;
    os_status status;
    const char *name = *folder->path ? path_name(folder->path) : self->copy->name;
    if (*folder->path)
        SB_TRY(os_open_beneath(self->copy->view, path_parent(&here->arena, folder->path), &parent));
    os_dir above = *folder->path ? parent : self->copy->dir;
    SB_TRY(os_status_at(above, name, &status));
    if ((status.mode & 0700) != 0700)
        SB_TRY(os_set_mode_at(above, name, 0700));
    SB_TRY(os_open_beneath(above, name, &here->view));
    finding_of(self, folder)->spoilt =
        !layer_can_reuse(above, here->view, status.inode != folder->mark.inode);
    if (status.mode == index_shown_mode(folder))
        return SB_OK;
    finding_of(self, folder)->mode = status.mode;
    return open_draft(self, here);
}

static SB_RESULT harvest_folder(const harvest *self, copy_folder *folder)
{
    __attribute__((cleanup(workplace_close)))
    workplace here = {.folder = folder, .view = OS_NONE, .draft = OS_NONE, .leavings.path = folder->path};
    os_entries found;
    self->copy->index.altered = true;
    self->copy->edition = 0;
    reports_stop(self->copy, folder);
    SB_TRY(open_up(self, &here));
    folder->mark = (copy_mark){0};
    SB_TRY(os_list(&here.arena, here.view, &found));
    for (size_t known = 0, listed = 0; known < folder->count || listed < found.count;) {
        int order = known == folder->count  ? 1
                    : listed == found.count ? -1
                                            : strcmp(folder->entries[known].name, found.items[listed].name);
        SB_TRY(harvest_entry(self, &here, order <= 0 ? &folder->entries[known++] : NULL,
                             order >= 0 ? &found.items[listed++] : NULL));
    }
    if (here.leavings.entries.count)
        SB_PUSH(&self->copy->index.arena, &self->copy->leavings, here.leavings);
    return SB_OK;
}

// Innermost first, since a mode may shut us out.
static SB_RESULT set_modes(const harvest *self)
{
    SCOPED_CURSOR cursor = cursor_at(self->content);
    for (size_t i = self->copy->index.folders.count - 1; i > 0; i--) {
        const char *path = self->copy->index.folders.items[i].path;
        os_dir parent;
        if (!self->findings[i].in_draft)
            continue;
        SB_TRY(cursor_parent(&cursor, path, &parent));
        SB_TRY(os_set_mode_at(parent, path_name(path), self->findings[i].mode));
    }
    return os_set_mode(self->content, self->findings[0].mode);
}

sb_error copy_harvest(sb_copy *copy, os_dir content)
{
    SB_SCOPED_ARENA arena = {0};
    size_t count = copy->index.folders.count;
    harvest self = {copy, content, SB_NEW(&arena, finding, count)};
    size_t doubtful = 0;
    reports_take(copy);
    for (size_t i = 0; i < count; i++) {
        self.findings[i].mode = copy->index.folders.items[i].mode;
        doubtful += !reports_clear(copy, &copy->index.folders.items[i]);
    }
    SB_TRY(os_parallel(doubtful > FOLDERS_AT_A_TIME ? os_cores() : 1, count, FOLDERS_AT_A_TIME, look_over,
                       &self));
    SB_TRY(os_set_mode(content, 0700));
    self.findings[0].in_draft = true;
    for (size_t i = 0; i < count; i++)
        if (self.findings[i].touched && !self.findings[i].gone)
            SB_TRY(harvest_folder(&self, &copy->index.folders.items[i]));
    reports_forget(copy);
    copy->whole = true;
    for (size_t i = 0; i < count; i++)
        copy->whole &= !self.findings[i].spoilt;
    return set_modes(&self);
}

static int by_path(const void *path, const void *leavings)
{
    return path_compare(path, ((const copy_leavings *)leavings)->path);
}

void copy_add_leavings(sb_arena *arena, const sb_copy *copy, const char *path, os_entries *entries)
{
    const copy_leavings *found =
        copy->leavings.count
            ? bsearch(path, copy->leavings.items, copy->leavings.count, sizeof(copy_leavings), by_path)
            : NULL;
    if (!found)
        return;
    SB_EACH(entry, found->entries)
        SB_PUSH(arena, entries, *entry);
    qsort(entries->items, entries->count, sizeof(os_entry), text_order);
}

static int name_against_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const copy_entry *)entry)->name);
}

bool copy_left_out(const sb_copy *copy, const char *path)
{
    if (!copy || !copy->left_out)
        return false;
    SB_SCOPED_ARENA arena = {0};
    const copy_folder *folder = index_find(&copy->index, path_parent(&arena, path));
    const copy_entry *entry =
        folder && folder->count
            ? bsearch(path_name(path), folder->entries, folder->count, sizeof(copy_entry), name_against_entry)
            : NULL;
    return entry && entry->left_out;
}

const char *copy_meant_target(sb_arena *arena, const sb_copy *copy, const char *workspace, const char *target)
{
    if (!copy || !path_below(copy->path, target))
        return target;
    return arena_format(arena, "%s%s", workspace, target + strlen(copy->path));
}
