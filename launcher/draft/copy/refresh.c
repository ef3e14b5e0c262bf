#include "common/os/system.h"
#include "common/os/volume.h"
#include "common/paths/path.h"
#include "common/store/copies.h"
#include "common/store/tree.h"
#include "launcher/draft/copy/steps.h"
#include "launcher/draft/layer.h"

#include <stdatomic.h>
#include <string.h>
#include <xxhash.h>

enum { FOLDERS_AT_A_TIME = 8 };

// How far a file system's time may lag behind the machine's, if it counts in seconds and if not.
#define COARSE_LAG (3 * SB_SECOND)
#define FINE_LAG (50 * SB_MILLISECOND)

typedef struct {
    sb_copy *copy;
    const copy_source *source;
    int64_t began;
    atomic_bool altered, shared;
    atomic_size_t left_out;
    _Atomic(const copy_folder *) lacking; // one of those that something was left out of,
    const char *lacked;                   // and its name
} refresh;

// One directory of the view, beside those that it is made from. Any of those may be missing.
typedef struct {
    refresh *job;
    copy_folder *folder;
    os_dir view, workspace, draft;
    bool opened; // to changes
} workplace;

static void workplace_close(workplace *here)
{
    os_close(&here->view);
    os_close(&here->workspace);
    os_close(&here->draft);
}

// An edit within the same tick as the last would leave the status as it is.
static uint64_t signature(const refresh *job, const os_status *status, uint64_t mode)
{
    const sb_survey *survey = job->source->survey;
    int64_t lag = status->ctime % (10 * SB_MILLISECOND) ? FINE_LAG : COARSE_LAG;
    if (status->ctime >= (survey->same_clock ? survey->start : job->began - lag))
        return 0;
    uint64_t parts[] = {status->inode,           status->device,          status->size, mode,
                        (uint64_t)status->mtime, (uint64_t)status->ctime, status->kind};
    return XXH3_64bits(parts, sizeof parts) | 1;
}

static SB_RESULT make_way(workplace *here, copy_entry *entry)
{
    if (!here->opened)
        SB_TRY(os_set_mode(here->view, 0700));
    here->opened = true;
    here->folder->mark = (copy_mark){0};
    if (entry->kind != OS_ABSENT)
        SB_TRY(os_remove(here->view, entry->name, entry->kind));
    entry->kind = OS_ABSENT;
    return SB_OK;
}

static SB_RESULT record(const workplace *here, copy_entry *entry, uint64_t source)
{
    os_status status;
    SB_TRY(os_status_at(here->view, entry->name, &status));
    entry->kind = (uint8_t)status.kind;
    entry->source = source;
    return index_mark(&here->job->copy->index, here->view, entry->name, &status, &entry->mark);
}

// What vanished since the survey is no loss.
static SB_RESULT leave_out(const workplace *here, copy_entry *entry, sb_error cause)
{
    const copy_folder *none = NULL;
    if (cause->code == SB_NOT_FOUND)
        return SB_OK;
    if (cause->code != SB_PERMISSION && cause->code != SB_BUSY && cause->code != SB_UNSUPPORTED)
        return cause;
    entry->left_out = true;
    here->job->left_out++;
    if (atomic_compare_exchange_strong(&here->job->lacking, &none, here->folder))
        here->job->lacked = entry->name;
    return SB_OK;
}

static SB_RESULT copy_file(workplace *here, copy_entry *entry, os_dir from, const sb_file_state *drafted)
{
    OS_SCOPED os_file original = OS_NONE, file = OS_NONE;
    os_status status;
    sb_error error = os_open_file(from, entry->name, &original, &status);
    if (error)
        return drafted ? error : leave_out(here, entry, error);
    uint32_t mode = drafted ? (uint32_t)drafted->mode : status.mode;
    SB_TRY(make_way(here, entry));
    SB_TRY(os_create_file(here->view, entry->name, &file));
    entry->kind = OS_FILE;
    error = os_copy_content(original, file, status.size);
    // On Windows, another program's lock on a part of a file stops reads.
    if (error_is(error, SB_BUSY) && !drafted) {
        os_close(&file);
        SB_TRY(make_way(here, entry));
        return leave_out(here, entry, error);
    }
    SB_TRY(error);
    SB_TRY(os_set_time(file, status.mtime));
    SB_TRY(os_set_mode(file, here->job->copy->index.records ? mode : mode | 0400));
    os_close(&file);
    // It may have gained a secret since the survey read it.
    if (entry->suspect && rules_find_secret(here->view, entry->name))
        return make_way(here, entry);
    return record(here, entry, signature(here->job, &status, mode));
}

static SB_RESULT make_link(workplace *here, copy_entry *entry, const char *target, int64_t mtime,
                           uint64_t source)
{
    SB_TRY(make_way(here, entry));
    sb_error error = os_make_link(here->view, entry->name, target);
    if (error)
        return leave_out(here, entry, error);
    sb_ignore(os_set_time_at(here->view, entry->name, mtime));
    return record(here, entry, source);
}

static bool is_current(const copy_entry *entry, uint64_t source)
{
    return entry->kind != OS_ABSENT && source && entry->source == source;
}

static SB_RESULT from_workspace(workplace *here, copy_entry *entry)
{
    os_status status = {OS_ABSENT};
    sb_error unseen =
        here->workspace == OS_NONE ? SB_OK : os_status_at(here->workspace, entry->name, &status);
    if (unseen)
        SB_TRY(leave_out(here, entry, unseen));
    if (status.links > 1)
        here->job->shared = true;
    uint64_t source = signature(here->job, &status, status.mode);
    if (is_current(entry, source))
        return SB_OK;
    if (entry->kind != OS_ABSENT)
        SB_TRY(make_way(here, entry));
    if (status.kind != OS_SYMLINK)
        return status.kind == OS_FILE ? copy_file(here, entry, here->workspace, NULL) : SB_OK;
    SB_SCOPED_ARENA arena = {0};
    const char *target;
    sb_error error = os_read_link(&arena, here->workspace, entry->name, &target);
    return error ? leave_out(here, entry, error) : make_link(here, entry, target, status.mtime, source);
}

static uint64_t signature_of_text(const char *text, os_kind kind)
{
    return XXH3_64bits_withSeed(text, strlen(text), kind) | 1;
}

static SB_RESULT from_draft(workplace *here, copy_entry *entry)
{
    const copy_base *base = &here->job->source->base;
    const sb_file_state *state = &base->changes.items[entry->detail].after;
    if (state->kind == OS_SYMLINK) {
        uint64_t source = signature_of_text(state->target, OS_SYMLINK);
        return is_current(entry, source) ? SB_OK
                                         : make_link(here, entry, state->target, state->mtime, source);
    }
    os_status status;
    if (here->draft == OS_NONE)
        SB_TRY(os_open_beneath(base->content, here->folder->path, &here->draft));
    SB_TRY(os_status_at(here->draft, entry->name, &status));
    return is_current(entry, signature(here->job, &status, state->mode))
               ? SB_OK
               : copy_file(here, entry, here->draft, state);
}

static SB_RESULT from_stand_in(workplace *here, copy_entry *entry)
{
    const stand_in *shown = &here->job->source->survey->stand_ins.items[entry->detail];
    if (shown->kind == OS_SYMLINK) {
        uint64_t source = signature_of_text((const char *)shown->content.data, OS_SYMLINK);
        return is_current(entry, source)
                   ? SB_OK
                   : make_link(here, entry, (const char *)shown->content.data, here->job->began, source);
    }
    uint64_t source = XXH3_64bits_withSeed(shown->content.data, shown->content.size, shown->mode) | 1;
    if (is_current(entry, source))
        return SB_OK;
    SB_TRY(make_way(here, entry));
    SB_TRY(stand_in_place(here->view, shown));
    return record(here, entry, source);
}

static SB_RESULT settle(const workplace *here, const os_status *original)
{
    os_status status;
    SB_TRY(os_set_mode(here->view, 0700));
    SB_TRY(layer_reset_directory(here->workspace, here->view));
    SB_TRY(os_set_time(here->view, original->kind == OS_ABSENT ? here->job->began : original->mtime));
    SB_TRY(os_set_mode(here->view, index_shown_mode(here->folder)));
    SB_TRY(os_status_of(here->view, &status));
    here->job->altered = true;
    return index_mark(&here->job->copy->index, here->view, ".", &status, &here->folder->mark);
}

static SB_RESULT open_original(workplace *here, os_status *status)
{
    os_dir root = here->job->source->site->workspace;
    const char *path = here->folder->path;
    tree_follow_graft(&root, &path);
    sb_error error = os_open_mounted(root, path, &here->workspace);
    if (error)
        return error_unless(error_unless(error, SB_NOT_FOUND), SB_PERMISSION);
    return os_status_of(here->workspace, status);
}

static SB_RESULT refresh_folder(refresh *job, copy_folder *folder)
{
    __attribute__((cleanup(workplace_close))) workplace here = {job, folder, OS_NONE, OS_NONE, OS_NONE};
    os_status original = {OS_ABSENT};
    SB_TRY(os_open_beneath(job->copy->view, folder->path, &here.view));
    if (folder->mark.inode && !index_holds(&job->copy->index, here.view, ".", folder->mark))
        return error_new(SB_DAMAGED, "the copy was altered");
    if (job->copy->watch != OS_NONE && folder->watch <= 0)
        sb_ignore(layer_watch(job->copy->watch, here.view, &folder->watch));
    if (folder->in_workspace)
        SB_TRY(open_original(&here, &original));
    for (copy_entry *entry = folder->entries; entry < folder->entries + folder->count; entry++)
        if (entry->kind != OS_DIRECTORY)
            SB_TRY(entry->origin == FROM_WORKSPACE ? from_workspace(&here, entry)
                   : entry->origin == FROM_DRAFT   ? from_draft(&here, entry)
                                                   : from_stand_in(&here, entry));
    uint64_t source = signature(job, &original, folder->mode);
    bool settled = folder->mark.inode && source && folder->source == source;
    folder->source = source;
    return settled ? SB_OK : settle(&here, &original);
}

static SB_RESULT refresh_folders(void *context, size_t first, size_t end)
{
    refresh *job = context;
    for (; first < end; first++)
        SB_TRY(refresh_folder(job, &job->copy->index.folders.items[first]));
    return SB_OK;
}

sb_error copy_refresh(sb_copy *copy, const copy_source *source)
{
    refresh job = {copy, source, os_now()};
    SB_TRY(os_parallel(os_cores(), copy->index.folders.count, FOLDERS_AT_A_TIME, refresh_folders, &job));
    copy->index.altered |= job.altered;
    copy->has_shared_files = job.shared;
    copy->left_out = NULL;
    sb_arena *arena = &copy->index.arena;
    const copy_folder *lacking = job.lacking;
    size_t others = job.left_out - 1;
    if (lacking)
        copy->left_out = arena_format(arena, "left out of the view what could not be copied: %.1024s%s",
                                      path_join(arena, lacking->path, job.lacked),
                                      others ? arena_format(arena, " and %zu more", others) : "");
    return SB_OK;
}
