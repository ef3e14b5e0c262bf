// Requests about sealed drafts.
#include "common/os/bulk.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/review/review.h"
#include "common/store/checkpoints.h"
#include "common/store/selection.h"
#include "common/store/tree.h"
#include "launcher/draft/drafter.h"

#include <stdlib.h>

sb_error drafter_send_changes(const sb_call *call, const sb_draft *draft)
{
    SB_TRY(SB_SEND(call->peer, &draft->header.info));
    return review_send(call->peer, &((const sb_drafter *)call->role)->site, draft->dir, draft->changes);
}

// One damaged draft must not keep a person from seeing, or discarding, it or the others.
static sb_draft_info describe(sb_arena *arena, sb_draft *draft)
{
    sb_error error = draft_read(arena, draft, false);
    sb_draft_info info = error ? (sb_draft_info){.damaged = true} : draft->header.info;
    info.id = draft->id;
    if (error)
        SB_PUSH(arena, &info.notes, error->message);
    return info;
}

static int newest_first(const void *a, const void *b)
{
    int64_t one = ((const sb_draft_info *)a)->created, other = ((const sb_draft_info *)b)->created;
    return (one < other) - (one > other);
}

sb_error drafter_list_drafts(const sb_call *call)
{
    const sb_drafter *drafter = call->role;
    sb_texts ids;
    SB_LIST(sb_draft_info) found = {0};
    SB_TRY(drafts_list(call->arena, drafter->drafts, drafter->site.workspace_id, &ids));
    SB_EACH(id, ids) {
        SCOPED_DRAFT draft = NO_DRAFT;
        SB_TRY(
            error_unless(draft_open(drafter->drafts, drafter->site.workspace_id, *id, &draft), SB_NOT_FOUND));
        if (draft.dir != OS_NONE)
            SB_PUSH(call->arena, &found, describe(call->arena, &draft));
    }
    if (found.count)
        qsort(found.items, found.count, sizeof(sb_draft_info), newest_first);
    SB_EACH(info, found)
        SB_TRY(SB_SEND(call->peer, info));
    return SB_OK;
}

static SB_RESULT find(const sb_call *call, const char *id, sb_draft *draft)
{
    const sb_drafter *drafter = call->role;
    return draft_find(call->arena, &drafter->site, drafter->drafts, id, draft);
}

sb_error drafter_list_changes(const sb_call *call)
{
    const sb_list_changes *request = call->request;
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(find(call, request->draft, &draft));
    SB_TRY(draft_read(call->arena, &draft, true));
    SB_TRY(checkpoint_narrow(call->arena, &draft, request->checkpoint));
    SB_TRY(selection_narrow(call->arena, &draft, request->only, request->except));
    return drafter_send_changes(call, &draft);
}

sb_error drafter_discard(const sb_call *call)
{
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(find(call, ((const sb_discard_draft *)call->request)->draft, &draft));
    SB_TRY(draft_lock(&draft));
    SB_TRY(draft_check_idle(&draft));
    sb_draft_info info = describe(call->arena, &draft);
    SB_TRY(draft_remove(&draft));
    return SB_SEND(call->peer, &info);
}

typedef struct {
    os_dir content;
    change_list changes;
    bool wait;
} flush_job;

// Only files have content to flush: the change set holds all that there is to know of the rest.
static SB_RESULT flush_files(void *context, size_t first, size_t end)
{
    const flush_job *job = context;
    SCOPED_CURSOR cursor = cursor_at(job->content);
    for (const sb_change *change = job->changes.items + first; change < job->changes.items + end; change++) {
        OS_SCOPED os_file file = OS_NONE;
        os_dir parent;
        os_status status;
        if (change->after.kind != OS_FILE)
            continue;
        SB_TRY(cursor_parent(&cursor, change->path, &parent));
        SB_TRY(os_open_file(parent, path_name(change->path), &file, &status));
        if (job->wait)
            SB_TRY(os_flush(file));
        else
            os_start_flush(file);
    }
    return SB_OK;
}

sb_error drafter_flush_files(os_dir content, change_list changes)
{
    uint64_t bytes = 0;
    SB_EACH(change, changes)
        bytes += change->after.size;
    if (os_bulk_pays(content, changes.count, bytes))
        return os_bulk_flush(content);
    flush_job job = {content, changes, false};
    SB_TRY(os_parallel(os_cores(), job.changes.count, 64, flush_files, &job));
    job.wait = true;
    return os_parallel(OS_FLUSH_THREADS, job.changes.count, 4, flush_files, &job);
}

static SB_RESULT flush_draft(const sb_draft *draft)
{
    OS_SCOPED os_dir content = OS_NONE;
    OS_SCOPED os_file baselines = OS_NONE, mark = OS_NONE;
    os_status status;
    SB_TRY(os_open_beneath(draft->dir, DRAFT_CONTENT, &content));
    // A rewind can bring back any of these. The files of later checkpoints were flushed as they came.
    SB_TRY(drafter_flush_files(content, draft->checkpoints.items[0].altered));
    SB_TRY(error_unless(os_open_file(draft->dir, DRAFT_BASELINES, &baselines, &status), SB_NOT_FOUND));
    if (baselines != OS_NONE)
        SB_TRY(os_flush(baselines));
    SB_TRY(change_set_flush(draft->dir));
    SB_TRY(error_unless(os_create_file(draft->dir, DRAFT_FLUSHED, &mark), SB_EXISTS));
    SB_TRY(os_flush(draft->dir));
    return os_flush(draft->shelf);
}

sb_error drafter_keep(const sb_call *call)
{
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(find(call, ((const sb_keep_draft *)call->request)->draft, &draft));
    SB_TRY(draft_read(call->arena, &draft, false));
    if (draft.header.info.named)
        return SB_OK;
    SB_TRY(draft_lock(&draft));
    SB_TRY(draft_read(call->arena, &draft, true));
    return flush_draft(&draft);
}
