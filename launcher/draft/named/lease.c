#include "common/base/text.h"
#include "common/os/system.h"
#include "common/store/checkpoints.h"
#include "common/store/tree.h"
#include "launcher/draft/named/named.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED_MAX = 8 };

static void forget(named_draft *named)
{
    arena_release(&named->arena);
    named->draft = (sb_draft){named->name, named->draft.shelf, named->draft.dir};
    named->flushed = 0;
    named->dressed = 0;
}

static void let_go(named_draft *named)
{
    os_close(&named->content);
    os_close(&named->lease);
    draft_close(&named->draft);
}

// The one used last comes first.
static named_draft *recall(sb_drafter *drafter, const char *name)
{
    named_draft **link = &drafter->named;
    while (*link && !text_equal((*link)->name, name))
        link = &(*link)->next;
    named_draft *named = *link;
    if (named) {
        *link = named->next;
    } else {
        if (!(named = malloc(sizeof *named)))
            abort();
        *named = (named_draft){.draft = NO_DRAFT, .lease = OS_NONE, .content = OS_NONE};
        named->draft.id = memcpy(named->name, name, strlen(name) + 1);
    }
    named->next = drafter->named;
    return drafter->named = named;
}

// While we wait for the lock, its holder may remove the draft.
static SB_RESULT lock_or_create(const sb_drafter *drafter, sb_draft *draft)
{
    SB_TRY(site_subdirectory(drafter->drafts, drafter->site.workspace_id, &draft->shelf));
    for (os_status locked = {0}, present; draft->dir == OS_NONE;) {
        SB_TRY(error_unless(os_make_dir(draft->shelf, draft->id), SB_EXISTS));
        SB_TRY(error_unless(os_open_beneath(draft->shelf, draft->id, &draft->dir), SB_NOT_FOUND));
        if (draft->dir != OS_NONE) {
            SB_TRY(os_lock(draft->dir, true));
            SB_TRY(os_status_of(draft->dir, &locked));
        }
        SB_TRY(os_status_at(draft->shelf, draft->id, &present));
        if (present.kind != OS_DIRECTORY && present.kind != OS_ABSENT)
            return error_new(SB_STATE_ROOT, "draft %s is not a directory", draft->id);
        if (present.kind == OS_ABSENT || present.inode != locked.inode || present.birth != locked.birth)
            os_close(&draft->dir);
    }
    return SB_OK;
}

// Without a change set, all that is here was left by a crash.
static SB_RESULT start_afresh(named_draft *named)
{
    SB_SCOPED_ARENA arena = {0};
    os_entries entries;
    forget(named);
    SB_TRY(os_list(&arena, named->draft.dir, &entries));
    SB_EACH(entry, entries)
        SB_TRY(tree_remove(named->draft.dir, entry->name));
    return os_make_dir(named->draft.dir, DRAFT_CONTENT);
}

static SB_RESULT load(named_draft *named)
{
    bool sealed;
    SB_TRY(change_set_exists(named->draft.dir, &sealed));
    if (!sealed) {
        SB_TRY(start_afresh(named));
    } else if (!named->draft.checkpoints.count || checkpoints_catch_up(&named->arena, &named->draft)) {
        forget(named);
        SB_TRY(draft_read(&named->arena, &named->draft, true));
    }
    SB_TRY(draft_damaged(&named->draft, os_open_beneath(named->draft.dir, DRAFT_CONTENT, &named->content)));
    return named_recover_modes(named);
}

static SB_RESULT take_lease(const sb_drafter *drafter, named_draft *named)
{
    SB_TRY(lock_or_create(drafter, &named->draft));
    SB_TRY(draft_check_idle(&named->draft));
    SB_TRY(load(named));
    SB_TRY(error_unless(os_make_dir(named->draft.dir, DRAFT_SCRATCH), SB_EXISTS));
    SB_TRY(os_open_beneath(named->draft.dir, DRAFT_SCRATCH, &named->lease));
    SB_TRY(os_lock(named->lease, true));
    os_unlock(named->draft.dir);
    return SB_OK;
}

sb_error named_begin(sb_drafter *drafter, open_run *run, const char *name)
{
    bool mountable = !run->needs_copy;
    SB_TRY(draft_check_name(name));
    named_draft *named = recall(drafter, name);
    for (open_run *other = drafter->runs; other; other = other->next)
        if (other->over && other->named == named)
            named_end(other);
    if (named->lease != OS_NONE)
        return draft_busy(&named->draft);
    sb_error error = take_lease(drafter, named);
    if (error) {
        let_go(named);
        if (error->code != SB_BUSY)
            forget(named);
        return error;
    }
    run->named = named;
    named->mountable = mountable;
    if (!named->draft.checkpoints.count)
        return SB_OK;
    SB_TRY(named_recheck(&drafter->site, run));
    SB_TRY(draft_damaged(&named->draft, named_follow(&drafter->site, named, mountable)));
    run->earlier = named->draft.changes;
    return mountable ? draft_damaged(&named->draft, named_close_modes(named, &run->survey)) : SB_OK;
}

copy_base named_base(open_run *run)
{
    copy_base base = {run->earlier, run->named ? run->named->content : OS_NONE};
    bool withholds = false;
    SB_EACH(change, run->earlier)
        withholds |= change->withheld;
    if (!withholds)
        return base;
    base.changes = (change_list){0};
    SB_EACH(change, run->earlier)
        if (!change->withheld)
            SB_PUSH(&run->arena, &base.changes, *change);
    return base;
}

void named_end(open_run *run)
{
    named_draft *named = run->named;
    if (!named)
        return;
    run->named = NULL;
    sb_ignore(named_open_modes(named));
    // A run that changes nothing leaves no draft.
    if (!named->draft.checkpoints.count && !os_lock(named->draft.dir, true))
        sb_ignore(draft_remove(&named->draft));
    let_go(named);
}

void named_describe(sb_arena *arena, const sb_drafter *drafter, const char *name, sb_view_plan *plan)
{
    SCOPED_DRAFT draft = NO_DRAFT;
    os_status content;
    bool sealed = false;
    if (!draft_is_named(name) || draft_open(drafter->drafts, drafter->site.workspace_id, name, &draft) ||
        change_set_exists(draft.dir, &sealed) || !sealed || os_status_at(draft.dir, DRAFT_CONTENT, &content))
        return;
    plan->base = name;
    plan->base_identity = arena_format(arena, "%" PRIu64 " %" PRId64 " %" PRIu64, content.inode,
                                       content.birth, checkpoints_followed(arena, &draft).checkpoint);
}

static SB_RESULT catch_up(const sb_drafter *drafter, named_draft *named)
{
    SB_TRY(draft_open(drafter->drafts, drafter->site.workspace_id, named->name, &named->draft));
    SB_TRY(os_lock(named->draft.dir, false));
    SB_TRY(draft_check_idle(&named->draft));
    SB_TRY(checkpoints_catch_up(&named->arena, &named->draft));
    SB_TRY(os_open_beneath(named->draft.dir, DRAFT_CONTENT, &named->content));
    SB_TRY(named_recover_modes(named));
    return named_follow(&drafter->site, named, named->mountable);
}

void named_tidy(sb_drafter *drafter, bool leaving)
{
    size_t kept = 0;
    for (named_draft **link = &drafter->named, *named; (named = *link);) {
        bool idle = named->lease == OS_NONE;
        // If this cannot be done now, the next run does it.
        if (idle && named->behind) {
            named->behind = false;
            sb_ignore(catch_up(drafter, named));
            let_go(named);
        }
        if (!idle || (!leaving && ++kept <= REMEMBERED_MAX)) {
            link = &named->next;
            continue;
        }
        *link = named->next;
        arena_release(&named->arena);
        free(named);
    }
}
