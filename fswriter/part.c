#include "fswriter/part.h"

#include "common/base/text.h"
#include "common/store/draft_hunks.h"
#include "common/store/selection.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *id;
    bool found;
} wanted_hunk;

typedef struct {
    sb_arena *arena;
    const sb_draft *draft;
    draft_files *files;
    SB_LIST(wanted_hunk) wanted; // sorted, and each once
} chooser;

static int by_path_digits(const void *a, const void *b)
{
    return strncmp(((const wanted_hunk *)a)->id, ((const wanted_hunk *)b)->id, HUNK_PATH_DIGITS);
}

static wanted_hunk *find(const chooser *self, const char *id, int (*order)(const void *, const void *))
{
    return bsearch(&(wanted_hunk){id}, self->wanted.items, self->wanted.count, sizeof(wanted_hunk), order);
}

static void want(chooser *self, sb_texts ids)
{
    self->wanted.items = SB_NEW(self->arena, wanted_hunk, ids.count);
    for (size_t i = 0; i < ids.count; i++)
        self->wanted.items[i].id = ids.items[i];
    qsort(self->wanted.items, ids.count, sizeof(wanted_hunk), text_order);
    self->wanted.count = 1;
    for (size_t i = 1; i < ids.count; i++)
        if (text_order(&self->wanted.items[i], &self->wanted.items[self->wanted.count - 1]) != 0)
            self->wanted.items[self->wanted.count++] = self->wanted.items[i];
}

// A change of mode goes only with the whole file.
static SB_RESULT choose_hunks(chooser *self, sb_change *change, size_t index, bool *chosen)
{
    SCOPED_HUNKS found = {0};
    if (change->before.kind != OS_FILE || change->after.kind != OS_FILE ||
        !find(self, hunk_path_digits(&found.arena, change->path), by_path_digits))
        return SB_OK;
    SB_TRY(draft_damaged(self->draft, change_hunks_read(self->files, change, &found)));
    bool *taken = SB_NEW(&found.arena, bool, found.hunks.count);
    size_t count = 0;
    for (size_t i = 0; found.separable && i < found.hunks.count; i++) {
        wanted_hunk *hunk =
            find(self, hunk_id(&found.arena, change->path, &found, &found.hunks.items[i]), text_order);
        if (hunk)
            hunk->found = taken[i] = true;
        count += taken[i];
    }
    bool some = !*chosen && count && count < found.hunks.count;
    *chosen |= count > 0;
    if (!some)
        return SB_OK;
    SB_SCOPED_BUFFER text = {0};
    hunks_apply(found.before, found.after, found.hunks, taken, &text);
    change->after.mode = change->before.mode;
    return draft_store_version(self->draft->dir, change, version_of(self->draft->checkpoints.count, index),
                               buffer_bytes(&text), false);
}

static SB_RESULT choose_all_hunks(chooser *self, change_list changes, bool *chosen)
{
    for (size_t i = 0; i < changes.count; i++)
        SB_TRY(choose_hunks(self, &changes.items[i], i, &chosen[i]));
    SB_EACH(hunk, self->wanted)
        if (!hunk->found)
            return error_remedy(
                error_new(SB_NOT_FOUND, "draft %s has no hunk \"%.80s\"", self->draft->id, hunk->id),
                "`ysb hunks %s` lists them. A hunk gets another id when its lines change.", self->draft->id);
    return SB_OK;
}

static SB_RESULT nothing_chosen(const sb_draft *draft)
{
    if (!draft->changes.count)
        return error_remedy(error_new(SB_NO_DRAFT, "draft %s has no changes to commit", draft->id),
                            "`ysb checkpoints %s` lists its earlier states.", draft->id);
    return error_remedy(
        error_new(SB_NOT_FOUND, "the selection leaves nothing of draft %s to commit", draft->id),
        "Leave out less. A directory cannot be deleted while something in it is left out.");
}

static SB_RESULT add_objects(sb_arena *arena, const sb_draft *draft, sb_texts except, bool *chosen)
{
    selection_add_objects(draft->changes, chosen);
    bool *wanted = arena_copy(arena, chosen, draft->changes.count);
    SB_TRY(selection_mark(draft, (sb_texts){0}, except, false, wanted));
    if (memcmp(wanted, chosen, draft->changes.count) == 0)
        return SB_OK;
    return error_remedy(
        error_new(SB_USAGE, "git's refs and index cannot be committed without its new objects"),
        "Leave out the whole .git directory, or none of its objects.");
}

sb_error part_choose(sb_arena *arena, const sb_draft *draft, os_dir workspace, const sb_commit_draft *request,
                     draft_part *part)
{
    size_t count = draft->changes.count;
    *part = (draft_part){draft->changes, true};
    if (!count)
        return nothing_chosen(draft);
    if (!request->only.count && !request->except.count && !request->hunks.count)
        return SB_OK;
    bool *chosen = SB_NEW(arena, bool, count);
    SB_TRY(selection_mark(draft, request->only, (sb_texts){0}, !request->hunks.count, chosen));
    part->changes.items = arena_copy(arena, draft->changes.items, count * sizeof(sb_change));
    if (request->hunks.count) {
        SCOPED_FILES files = draft_files_of(draft->dir, workspace);
        chooser self = {arena, draft, &files};
        want(&self, request->hunks);
        SB_TRY(choose_all_hunks(&self, part->changes, chosen));
    }
    SB_TRY(selection_mark(draft, (sb_texts){0}, request->except, false, chosen));
    SB_TRY(add_objects(arena, draft, request->except, chosen));
    selection_complete(draft->changes, chosen, false);
    part->changes.count = 0;
    for (size_t i = 0; i < count; i++) {
        sb_change change = part->changes.items[i];
        part->whole &= chosen[i] && !part_is_of_hunks(draft, &change);
        if (chosen[i])
            part->changes.items[part->changes.count++] = change;
        else if (part_is_of_hunks(draft, &change))
            part_tidy(draft, &(draft_part){{&change, 1}});
    }
    return part->changes.count ? SB_OK : nothing_chosen(draft);
}

bool part_is_of_hunks(const sb_draft *draft, const sb_change *chosen)
{
    return version_checkpoint(chosen->version) >= draft->checkpoints.count;
}

void part_tidy(const sb_draft *draft, const draft_part *part)
{
    SB_EACH(change, part->changes) {
        OS_SCOPED os_dir versions = OS_NONE;
        if (part_is_of_hunks(draft, change) && !os_open_beneath(draft->dir, DRAFT_VERSIONS, &versions))
            sb_ignore(os_remove(versions, version_name(change->version).text, OS_FILE));
    }
}
