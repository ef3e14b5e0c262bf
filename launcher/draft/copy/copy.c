#include "launcher/draft/copy/copy.h"

#include "common/base/digest.h"
#include "common/os/system.h"
#include "common/os/volume.h"
#include "common/paths/path.h"
#include "common/store/copies.h"
#include "common/store/tree.h"
#include "launcher/draft/copy/steps.h"
#include "launcher/draft/layer.h"

// Processes of a killed run may still be dying in it. They keep the old directory, and the name is free.
static SB_RESULT throw_away(sb_copy *copy)
{
    os_entries entries;
    os_close(&copy->view);
    index_release(&copy->index);
    SB_TRY(error_unless(os_publish_no_replace(copy->dir, copy->name, copy->dir, id_new(&copy->arena)),
                        SB_NOT_FOUND));
    SB_TRY(os_list(&copy->arena, copy->dir, &entries));
    SB_EACH(entry, entries)
        sb_ignore(tree_remove(copy->dir, entry->name));
    return SB_OK;
}

// Whatever changes in the view from here on gets a later time than any that the index has.
static SB_RESULT stamp(sb_copy *copy)
{
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(os_open_or_create(copy->dir, COPY_STAMP, &file));
    SB_TRY(os_stamp(file, INT64_MIN, &copy->filled));
    return copy->index.altered ? os_stamp(file, copy->filled, &copy->filled) : SB_OK;
}

static SB_RESULT bring_up_to_date(sb_copy *copy, const copy_source *source)
{
    SB_TRY(copy_shape(copy, source));
    SB_TRY(copy_refresh(copy, source));
    return stamp(copy);
}

static SB_RESULT start_afresh(sb_copy *copy, const copy_source *source)
{
    SB_TRY(throw_away(copy));
    SB_TRY(os_make_dir(copy->dir, copy->name));
    SB_TRY(os_open_beneath(copy->dir, copy->name, &copy->view));
    SB_TRY(layer_admit_runs(copy->path, copy->view, copy->view, false));
    sb_error error = bring_up_to_date(copy, source);
    if (error)
        sb_ignore(throw_away(copy));
    return error;
}

sb_error copy_fill(os_dir cache, const copy_source *source, sb_copy **filled)
{
    const sb_site *site = source->site;
    sb_arena arena = {0};
    sb_copy *copy = *filled = SB_NEW(&arena, sb_copy, 1);
    // Programs name things after the directory that they run in.
    *copy = (sb_copy){arena, .name = path_name(site->workspace_path), .dir = OS_NONE, .view = OS_NONE};
    const char *place;
    SB_TRY(copies_take(&copy->arena, cache, site->workspace_id, &place, &copy->dir));
    copy->path = arena_format(&copy->arena, "%s/" AREA_CACHE "/%s/%s", site->state_path, place, copy->name);
    copy->index.records = layer_what_is_recorded(copy->dir);
    if (index_take(copy->dir, &copy->index) && !os_open_beneath(copy->dir, copy->name, &copy->view) &&
        !bring_up_to_date(copy, source))
        return SB_OK;
    sb_ignore(copies_expire(&copy->arena, cache, false, &(expired_copies){0}));
    sb_error error = start_afresh(copy, source);
    if (error_is(error, SB_NO_SPACE))
        error =
            error_remedy(error, "Free some disk space, or give --state-root a directory on a larger disk.");
    return error ? error_wrap(error, error->code, "the workspace cannot be copied to %s", copy->path) : SB_OK;
}

void copy_release(sb_copy **released)
{
    sb_copy *copy = *released;
    *released = NULL;
    if (!copy)
        return;
    if (copy->whole)
        sb_ignore(index_put_back(copy->dir, &copy->index));
    else if (copy->view != OS_NONE)
        sb_ignore(throw_away(copy));
    os_close(&copy->view);
    os_close(&copy->dir);
    index_release(&copy->index);
    sb_arena arena = copy->arena;
    arena_release(&arena);
}
