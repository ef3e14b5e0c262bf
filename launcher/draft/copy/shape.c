#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/copy/steps.h"
#include "launcher/draft/git/stand_ins.h"

#include <stdlib.h>
#include <string.h>

enum { IMPLIED_MODE = 0755 };

// A directory that the view is to have.
typedef struct {
    const char *path;
    const survey_dir *surveyed;
    const sb_change *first, *end; // the draft's changes below it
    const copy_folder *old;
    uint32_t mode;
    rule_verdict verdict;
} wish;

typedef SB_LIST(wish) wish_list;

typedef struct {
    sb_copy *copy;
    const copy_source *source;
    copy_index made;
    sb_arena scratch;
    wish_list pending; // the next is last
} shaping;

// One directory, while its names are taken in order from the survey, the draft and the old index.
typedef struct {
    wish wish;
    copy_folder folder;
    size_t next_directory, next_file, next_old;
    os_dir dir; // opened only to be changed
} merge;

static const listed_entry *next_surveyed(const merge *here)
{
    const sb_listing *listing = here->wish.surveyed ? here->wish.surveyed->listing : NULL;
    if (!listing)
        return NULL;
    const listed_entry *directory = listing->entries + here->next_directory;
    const listed_entry *file = listing->entries + listing->directories + here->next_file;
    if (file == listing->entries + listing->count)
        return here->next_directory < listing->directories ? directory : NULL;
    return here->next_directory < listing->directories &&
                   strcmp(listing_name(listing, directory), listing_name(listing, file)) < 0
               ? directory
               : file;
}

static const char *next_drafted(sb_arena *arena, const wish *dir)
{
    if (dir->first == dir->end)
        return NULL;
    const char *rest = path_below(dir->path, dir->first->path);
    return arena_copy(arena, rest, strcspn(rest, "/"));
}

static SB_RESULT open_to_change(const shaping *self, merge *here)
{
    if (here->dir != OS_NONE)
        return SB_OK;
    SB_TRY(os_open_beneath(self->copy->view, here->wish.path, &here->dir));
    // What else has changed it since the last run would be taken for this run's doing.
    if (here->folder.mark.inode && !index_holds(&self->made, here->dir, ".", here->folder.mark))
        return error_new(SB_DAMAGED, "the copy was altered");
    here->folder.mark = (copy_mark){0};
    return os_set_mode(here->dir, 0700);
}

// Removes the old entries before `name`, or with NULL all the rest. Gives the one of that name, if any.
static SB_RESULT pass_old(const shaping *self, merge *here, const char *name, const copy_entry **same)
{
    const copy_folder *old = here->wish.old;
    *same = NULL;
    for (int order = -1; order && old && here->next_old < old->count; here->next_old++) {
        const copy_entry *entry = &old->entries[here->next_old];
        order = name ? strcmp(entry->name, name) : -1;
        if (order > 0)
            break;
        if (entry->kind == OS_ABSENT)
            continue;
        if (order == 0) {
            *same = entry;
        } else {
            SB_TRY(open_to_change(self, here));
            SB_TRY(tree_remove(here->dir, entry->name));
        }
    }
    return SB_OK;
}

static bool begins_packages(const wish *dir, const wish *parent)
{
    return dir->verdict & ~parent->verdict & RULE_IN_PACKAGE;
}

// `inner` is set for a directory.
static SB_RESULT add(shaping *self, merge *here, copy_entry entry, wish *inner)
{
    const copy_entry *old;
    SB_TRY(pass_old(self, here, entry.name, &old));
    if (old && (old->kind == OS_DIRECTORY) != (inner != NULL)) {
        SB_TRY(open_to_change(self, here));
        SB_TRY(tree_remove(here->dir, entry.name));
        old = NULL;
    }
    if (old) {
        entry.source = old->source;
        entry.mark = old->mark;
        entry.kind = old->kind;
    }
    if (inner) {
        entry.kind = OS_DIRECTORY;
        inner->old = old ? index_find(&self->copy->index, inner->path) : NULL;
        SB_PUSH(&self->scratch, &self->pending, *inner);
        if (begins_packages(inner, &here->wish))
            SB_PUSH(&self->made.arena, &self->copy->packages, inner->path);
    }
    here->folder.entries[here->folder.count++] = entry;
    if (!inner || old)
        return SB_OK;
    SB_TRY(open_to_change(self, here));
    SB_TRY(os_make_dir(here->dir, entry.name));
    if (!begins_packages(inner, &here->wish))
        return SB_OK;
    OS_SCOPED os_dir made = OS_NONE;
    SB_TRY(os_open_beneath(here->dir, entry.name, &made));
    return layer_admit_runs(self->copy->path, self->copy->view, made, true);
}

static const stand_in *stand_in_for(shaping *self, const merge *here, const char *name)
{
    return stand_ins_find(self->source->survey, path_join(&self->scratch, here->wish.path, name));
}

static wish surveyed_wish(shaping *self, const merge *here, const char *name, const listed_entry *listed)
{
    const survey_dir *dir = here->wish.surveyed;
    bool shown = listed && (!survey_hides(dir, listed) || stand_in_for(self, here, name));
    const survey_dir *inner = shown ? survey_child(dir, listed) : NULL;
    return (wish){.path = path_join(&self->made.arena, here->wish.path, name),
                  .surveyed = inner,
                  .mode = inner ? inner->listing->mode : IMPLIED_MODE,
                  .verdict = inner ? listed->verdict : 0};
}

static SB_RESULT add_surveyed(shaping *self, merge *here, const char *name, const listed_entry *listed)
{
    copy_entry entry = {name, .origin = FROM_WORKSPACE, .suspect = listed->verdict & RULE_SUSPECT};
    if (here->wish.surveyed->covered || survey_hides(here->wish.surveyed, listed)) {
        const stand_in *shown = stand_in_for(self, here, name);
        if (!shown)
            return SB_OK;
        entry.origin = FROM_STAND_IN;
        entry.detail = (uint32_t)(shown - self->source->survey->stand_ins.items);
    }
    if (listed->kind != OS_DIRECTORY)
        return listed->kind == OS_SPECIAL ? SB_OK : add(self, here, entry, NULL);
    wish inner = surveyed_wish(self, here, name, listed);
    return !inner.surveyed || inner.surveyed->listing->unreadable ? SB_OK : add(self, here, entry, &inner);
}

// A name that the draft has changed, or has changed something below.
static SB_RESULT add_drafted(shaping *self, merge *here, const char *name, const listed_entry *listed)
{
    wish inner = surveyed_wish(self, here, name, listed);
    const sb_change *own = text_equal(here->wish.first->path, inner.path) ? here->wish.first++ : NULL;
    bool holds_any = false;
    inner.first = here->wish.first;
    for (; here->wish.first < here->wish.end && path_below(inner.path, here->wish.first->path);
         here->wish.first++)
        holds_any |= here->wish.first->after.kind != OS_ABSENT;
    inner.end = here->wish.first;
    copy_entry entry = {name, .origin = FROM_DRAFT};
    if (!own && !holds_any && !inner.surveyed)
        return listed ? add_surveyed(self, here, name, listed) : SB_OK;
    if (own && own->after.kind != OS_DIRECTORY) {
        entry.detail = (uint32_t)(own - self->source->base.changes.items);
        return own->after.kind == OS_ABSENT ? SB_OK : add(self, here, entry, NULL);
    }
    inner.mode = own ? (uint32_t)own->after.mode : inner.mode;
    return add(self, here, entry, &inner);
}

static SB_RESULT take_names(shaping *self, merge *here)
{
    const char *drafted = next_drafted(&self->made.arena, &here->wish);
    for (const listed_entry *listed; (listed = next_surveyed(here)) || drafted;) {
        const char *name = listed ? listing_name(here->wish.surveyed->listing, listed) : NULL;
        int order = !listed ? 1 : !drafted ? -1 : strcmp(name, drafted);
        if (listed && order <= 0)
            ++*(listed->kind == OS_DIRECTORY ? &here->next_directory : &here->next_file);
        if (listed && order < 0) {
            SB_TRY(add_surveyed(self, here, arena_text(&self->made.arena, name), listed));
        } else {
            SB_TRY(add_drafted(self, here, drafted, order == 0 ? listed : NULL));
            drafted = next_drafted(&self->made.arena, &here->wish);
        }
    }
    const copy_entry *none;
    return pass_old(self, here, NULL, &none);
}

static void reverse_from(wish_list *list, size_t first)
{
    for (size_t last = list->count; first + 1 < last; first++) {
        wish swapped = list->items[first];
        list->items[first] = list->items[--last];
        list->items[last] = swapped;
    }
}

static SB_RESULT shape_next(shaping *self)
{
    merge here = {self->pending.items[--self->pending.count], .dir = OS_NONE};
    const wish *dir = &here.wish;
    size_t most = (dir->surveyed ? dir->surveyed->listing->count : 0), siblings = self->pending.count;
    for (const sb_change *change = dir->first, *named = NULL; change != dir->end; change++) {
        size_t size = (size_t)(path_below(dir->path, change->path) - change->path);
        size += strcspn(change->path + size, "/") + 1;
        most += !named || strncmp(named->path, change->path, size) != 0;
        named = change;
    }
    here.folder = (copy_folder){dir->path, SB_NEW(&self->made.arena, copy_entry, most), .mode = dir->mode,
                                .in_workspace = dir->surveyed != NULL};
    if (dir->old) {
        here.folder.source = dir->old->source;
        here.folder.mark = dir->old->mark;
        here.folder.watch = dir->old->watch;
    }
    sb_error error = take_names(self, &here);
    os_close(&here.dir);
    reverse_from(&self->pending, siblings);
    SB_PUSH(&self->made.arena, &self->made.folders, here.folder);
    return error;
}

sb_error copy_shape(sb_copy *copy, const copy_source *source)
{
    shaping self = {copy, source, {.records = copy->index.records, .altered = copy->index.altered}};
    const survey_dir *root = source->survey->dirs.items[0];
    change_list changes = source->base.changes;
    copy->packages = (sb_texts){0};
    SB_PUSH(&self.scratch, &self.pending,
            (wish){"", root, changes.items, changes.count ? changes.items + changes.count : changes.items,
                   index_find(&copy->index, ""), root->listing->mode, 0});
    sb_error error = SB_OK;
    while (!error && self.pending.count)
        error = shape_next(&self);
    arena_release(&self.scratch);
    index_release(&copy->index);
    copy->index = self.made;
    return error;
}
