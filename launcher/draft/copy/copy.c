#include "launcher/draft/copy/copy.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/os/volume.h"
#include "common/os/watch.h"
#include "common/paths/path.h"
#include "common/store/copies.h"
#include "common/store/tree.h"
#include "launcher/draft/copy/steps.h"

// What watching costs, in looks at a file.
enum { LOOKS_FOR_A_START = 2000, LOOKS_FOR_A_WATCH = 5 };

static void forget(sb_copy *copy)
{
    os_close(&copy->view);
    os_close(&copy->watch);
    index_release(&copy->index);
    reports_forget(copy);
    copy->edition = 0;
    copy->whole = false;
}

static void drop(sb_copy *copy)
{
    forget(copy);
    os_close(&copy->dir);
    buffer_release(&copy->reported);
    sb_arena arena = copy->arena;
    arena_release(&arena);
}

// A launcher may keep a run's home and temporary files beside the view.
static SB_RESULT clear_out(const sb_copy *copy)
{
    SB_SCOPED_ARENA arena = {0};
    os_entries entries;
    SB_TRY(os_list(&arena, copy->dir, &entries));
    SB_EACH(entry, entries)
        if (!text_equal(entry->name, copy->name) && !text_starts_with(entry->name, COPY_INDEX) &&
            !text_equal(entry->name, COPY_STAMP))
            SB_TRY(tree_remove(copy->dir, entry->name));
    return SB_OK;
}

// Processes of a killed run may still be dying in there. They keep the old directories, and the names are
// free.
static SB_RESULT set_aside(sb_copy *copy)
{
    SB_SCOPED_ARENA arena = {0};
    os_entries entries;
    forget(copy);
    SB_TRY(os_list(&arena, copy->dir, &entries));
    SB_EACH(entry, entries)
        SB_TRY(os_publish_no_replace(copy->dir, entry->name, copy->dir, id_new(&arena)));
    return SB_OK;
}

static void throw_away(sb_copy *copy)
{
    sb_ignore(set_aside(copy));
    sb_ignore(clear_out(copy));
}

// Whatever changes in the view from here on gets a later time than any that the index has.
static SB_RESULT stamp(sb_copy *copy)
{
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(os_open_or_create(copy->dir, COPY_STAMP, &file));
    SB_TRY(os_stamp(file, INT64_MIN, &copy->filled));
    return copy->index.altered ? os_stamp(file, copy->filled, &copy->filled) : SB_OK;
}

// Then watching each directory costs less than looking at each file after one run.
static bool has_many_files(const sb_survey *survey)
{
    size_t entries = 0;
    SB_EACH(dir, survey->dirs)
        entries += (*dir)->listing->count;
    return entries > LOOKS_FOR_A_START + survey->dirs.count * LOOKS_FOR_A_WATCH;
}

static SB_RESULT bring_up_to_date(sb_copy *copy, const copy_source *source)
{
    copy->leavings = (typeof(copy->leavings)){0};
    copy->whole = false;
    if (copy->watch != OS_NONE)
        reports_take(copy);
    else if (source->lasting || has_many_files(source->survey))
        sb_ignore(os_watch_begin(&copy->watch));
    if (!source->edition || source->edition != copy->edition || copy->has_shared_files || copy->anywhere) {
        SB_TRY(copy_shape(copy, source));
        SB_TRY(copy_refresh(copy, source));
        reports_skip(copy);
        copy->edition = copy->watch == OS_NONE ? 0 : source->edition;
        copy->start = source->survey->start;
    }
    SB_TRY(stamp(copy));
    copy->whole = true;
    return SB_OK;
}

static SB_RESULT start_afresh(sb_copy *copy, const copy_source *source)
{
    SB_TRY(set_aside(copy));
    SB_TRY(os_make_dir(copy->dir, copy->name));
    SB_TRY(os_open_beneath(copy->dir, copy->name, &copy->view));
    SB_TRY(layer_admit_runs(copy->path, copy->view, copy->view, false));
    return bring_up_to_date(copy, source);
}

static sb_copy *wake(copy_store *store, const char *path, const char *name)
{
    sb_copy **link = &store->resting;
    while (*link && !text_equal((*link)->path, path))
        link = &(*link)->next;
    sb_copy *copy = *link;
    if (copy) {
        *link = copy->next;
        return copy;
    }
    sb_arena arena = {0};
    copy = SB_NEW(&arena, sb_copy, 1);
    *copy = (sb_copy){.arena = arena, .name = name, .dir = OS_NONE, .view = OS_NONE, .watch = OS_NONE};
    copy->path = arena_text(&copy->arena, path);
    return copy;
}

// Leaves it without a view if there is none to be trusted.
static SB_RESULT take(copy_store *store, const sb_site *site, sb_copy **taken)
{
    SB_SCOPED_ARENA arena = {0};
    const char *place;
    os_dir dir;
    os_status stamped = {OS_ABSENT};
    SB_TRY(copies_take(&arena, store->cache, site->workspace_id, &place, &dir));
    // Programs name things after the directory that they run in.
    const char *name = path_name(site->workspace_path);
    name = text_starts_with(name, COPY_OWN_PREFIX) ? "view" : name;
    sb_copy *copy = *taken =
        wake(store, arena_format(&arena, "%s/" AREA_CACHE "/%s/%s", site->state_path, place, name), name);
    copy->dir = dir;
    bool indexed = index_take(dir);
    if (indexed && copy->whole && !os_status_at(dir, COPY_STAMP, &stamped) && stamped.ctime == copy->filled)
        return error_unless(os_open_beneath(dir, name, &copy->view), SB_NOT_FOUND);
    forget(copy);
    copy->index.records = layer_what_is_recorded(dir);
    if (indexed && index_load(dir, &copy->index))
        sb_ignore(os_open_beneath(dir, name, &copy->view));
    return SB_OK;
}

sb_error copy_fill(copy_store *store, const copy_source *source, sb_copy **filled)
{
    SB_SCOPED_ARENA arena = {0};
    if (!*filled)
        SB_TRY(take(store, source->site, filled));
    sb_copy *copy = *filled;
    if (copy->view != OS_NONE && !bring_up_to_date(copy, source))
        return SB_OK;
    // The old goes last unless its room is needed: ext4 is slow to create files just after many were removed.
    sb_error error = start_afresh(copy, source);
    if (error)
        throw_away(copy);
    sb_ignore(clear_out(copy));
    sb_ignore(copies_expire(&arena, store->cache, false, &(expired_copies){0}));
    if (error_is(error, SB_NO_SPACE))
        error = start_afresh(copy, source);
    if (error_is(error, SB_NO_SPACE))
        error =
            error_remedy(error, "Free some disk space, or give --state-root a directory on a larger disk.");
    return error ? error_wrap(error, error->code, "the workspace cannot be copied to %s", copy->path) : SB_OK;
}

void copy_lend(sb_copy *copy)
{
    copy->whole = false;
}

void copy_release(copy_store *store, sb_copy **released)
{
    sb_copy *copy = *released;
    *released = NULL;
    if (!copy)
        return;
    if (!copy->whole || clear_out(copy) || index_put_back(copy->dir, &copy->index)) {
        if (copy->view != OS_NONE)
            throw_away(copy);
        drop(copy);
        return;
    }
    os_close(&copy->view);
    os_close(&copy->dir);
    copy->next = store->resting;
    store->resting = copy;
}

void copy_store_release(copy_store *store)
{
    for (sb_copy *copy; (copy = store->resting); drop(copy))
        store->resting = copy->next;
}
