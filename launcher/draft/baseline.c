#include "launcher/draft/baseline.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/store/content.h"
#include "common/store/draft.h"

#define BATCH (128 * SB_KIB)

// The person's file may be unreadable, or be changing as we look. The commit will see to that.
static bool is_out_of_reach(sb_error error)
{
    return error_is(error, SB_PERMISSION) || error_is(error, SB_NOT_FOUND) || error_is(error, SB_BUSY) ||
           error_is(error, SB_LIMIT);
}

sb_error baseline_is_same(os_dir workspace_dir, os_dir draft_dir, const char *name, bool *same)
{
    OS_SCOPED os_file old = OS_NONE, new = OS_NONE;
    os_status status;
    *same = false;
    sb_error error = os_open_file(workspace_dir, name, &old, &status);
    if (error)
        return is_out_of_reach(error) ? SB_OK : error;
    SB_TRY(os_open_file(draft_dir, name, &new, &status));
    return content_equal(old, new, same);
}

sb_error baseline_continue(baseline_store *store)
{
    os_status status;
    SB_TRY(os_status_at(store->draft, DRAFT_BASELINES, &status));
    store->written = status.kind == OS_FILE ? status.size : 0;
    return SB_OK;
}

sb_error baseline_finish(baseline_store *store)
{
    if (!store->unwritten.size)
        return SB_OK;
    if (store->file == OS_NONE)
        SB_TRY(os_open_or_create(store->draft, DRAFT_BASELINES, &store->file));
    SB_TRY(os_write_at(store->file, store->written, buffer_bytes(&store->unwritten)));
    store->written += store->unwritten.size;
    buffer_resize(&store->unwritten, 0);
    return SB_OK;
}

sb_error baseline_keep_bytes(baseline_store *store, sb_bytes bytes, sb_change *change)
{
    buffer_add(&store->unwritten, bytes.data, bytes.size);
    change->baseline_end = bytes.size ? store->written + store->unwritten.size : 0;
    return store->unwritten.size >= BATCH ? baseline_finish(store) : SB_OK;
}

static SB_RESULT keep_text(baseline_store *store, os_dir workspace_dir, const char *name, sb_change *change)
{
    if (change->stale || change->before.kind != OS_FILE || !change->before.size ||
        change->before.size > DRAFT_BASELINE_MAX)
        return SB_OK;
    sb_error error = content_load(workspace_dir, name, DRAFT_BASELINE_MAX, &store->scratch);
    if (error)
        return is_out_of_reach(error) ? SB_OK : error;
    os_status now;
    SB_TRY(os_status_at(workspace_dir, name, &now));
    change->stale = !state_is_unchanged(&change->before, &now) || now.ctime != change->before.ctime ||
                    store->scratch.size != now.size;
    if (change->stale || text_is_binary(buffer_bytes(&store->scratch)))
        return SB_OK;
    return baseline_keep_bytes(store, buffer_bytes(&store->scratch), change);
}

// A change to one of a file's other names moves its ctime. Only its bytes can show that this is no edit.
static SB_RESULT keep_digest(sb_arena *arena, os_dir workspace_dir, const char *name, sb_file_state *before)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status now;
    sb_digest digest;
    sb_error error = os_open_file(workspace_dir, name, &file, &now);
    if (error)
        return is_out_of_reach(error) ? SB_OK : error;
    SB_TRY(digest_file(file, before->size, &digest));
    SB_TRY(os_status_of(file, &now));
    if (state_is_unchanged(before, &now) && now.ctime == before->ctime)
        before->digest = (sb_bytes){arena_copy(arena, digest.bytes, digest.size), digest.size};
    return SB_OK;
}

sb_error baseline_keep(baseline_store *store, os_dir workspace_dir, const char *name, sb_change *change)
{
    SB_TRY(keep_text(store, workspace_dir, name, change));
    bool shared = change->before.kind == OS_FILE && change->before.links > 1;
    return shared && !change->stale && !change->baseline_end
               ? keep_digest(store->arena, workspace_dir, name, &change->before)
               : SB_OK;
}

void baseline_release(baseline_store *store)
{
    os_close(&store->file);
    buffer_release(&store->unwritten);
    buffer_release(&store->scratch);
}
