#include "fsreader/review.h"

#include "common/store/checkpoints.h"
#include "common/store/draft_hunks.h"
#include "common/store/selection.h"
#include "fsreader/diff.h"
#include "fsreader/text_patch.h"

static SB_RESULT read_draft(const sb_call *call, const char *id, const char *revision, const char *checkpoint,
                            sb_draft *draft)
{
    const sb_reader *reader = call->role;
    SB_TRY(draft_find(call->arena, &reader->site, reader->drafts, id, draft));
    SB_TRY(draft_read(call->arena, draft, true));
    SB_TRY(draft_check_revision(draft, revision));
    return checkpoint_narrow(call->arena, draft, checkpoint);
}

static sb_error gather(void *text, sb_bytes piece)
{
    buffer_add(text, piece.data, piece.size);
    return SB_OK;
}

static SB_RESULT send_hunk(sb_channel *peer, const char *id, text_patcher *patcher, const text_hunk *hunk)
{
    SB_SCOPED_BUFFER text = {0}, pending = {0};
    patch_output out = {gather, &text, &pending};
    SB_TRY(text_patch_write_hunk(&out, patcher, hunk));
    SB_TRY(patch_output_finish(&out));
    line_range old = hunk->span.before, new = hunk->span.after;
    sb_hunk frame = {id, old.start + (old.end > old.start), old.end - old.start,
                     new.start + (new.end > new.start), new.end - new.start};
    for (size_t at = 0; at < text.size; at += frame.text.size) {
        frame.text = (sb_bytes){text.data + at, SB_MIN(text.size - at, SB_PIECE_MAX)};
        frame.more = at + frame.text.size < text.size;
        SB_TRY(SB_SEND(peer, &frame));
    }
    return SB_OK;
}

static SB_RESULT send_change(sb_channel *peer, draft_files *files, const sb_change *change, bool with_ids)
{
    SCOPED_HUNKS found = {0};
    sb_change_info info = change_describe(change);
    SB_TRY(change_hunks_read(files, change, &found));
    SB_TRY(SB_SEND(peer, &info));
    text_patcher patcher = {found.before, found.after};
    SB_EACH(hunk, found.hunks) {
        const char *id = with_ids && found.separable ? hunk_id(&found.arena, change->path, &found, hunk) : "";
        SB_TRY(send_hunk(peer, id, &patcher, hunk));
    }
    return SB_OK;
}

sb_error review_list_hunks(const sb_call *call)
{
    const sb_list_hunks *request = call->request;
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(read_draft(call, request->draft, request->revision, request->checkpoint, &draft));
    SB_TRY(selection_narrow(call->arena, &draft, request->only, request->except));
    SCOPED_FILES files = draft_files_of(draft.dir, ((const sb_reader *)call->role)->site.workspace);
    SB_EACH(change, draft.changes)
        SB_TRY(draft_damaged(&draft, send_change(call->peer, &files, change, !*request->checkpoint)));
    return SB_OK;
}

static SB_RESULT send_file(sb_channel *peer, os_file file, uint64_t start, uint64_t size)
{
    SB_SCOPED_BUFFER piece = {0};
    for (size_t got, wanted; size; start += got, size -= got) {
        wanted = SB_MIN(size, SB_PIECE_MAX);
        SB_TRY(os_read_at(file, start, buffer_reserve(&piece, wanted), wanted, &got));
        if (got != wanted)
            return error_new(SB_DAMAGED, "a file is shorter than it was");
        SB_TRY(SB_SEND(peer, &(sb_patch_piece){{piece.data, got}}));
    }
    return SB_OK;
}

sb_error review_read_side(const sb_call *call)
{
    const sb_read_side *request = call->request;
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(read_draft(call, request->draft, request->revision, request->checkpoint, &draft));
    const sb_change *change = change_find(draft.changes, request->path);
    if (!change)
        return error_new(SB_NOT_FOUND, "draft %s changes nothing at \"%.1024s\"", draft.id, request->path);
    const sb_file_state *side = request->old ? &change->before : &change->after;
    if (side->kind == OS_SYMLINK)
        return SB_SEND(call->peer, &(sb_patch_piece){bytes_of(side->target)});
    if (side->kind != OS_FILE || (!side->size && !(request->old && change->stale)))
        return SB_OK;
    SCOPED_FILES files = draft_files_of(draft.dir, ((const sb_reader *)call->role)->site.workspace);
    OS_SCOPED os_file file = OS_NONE;
    uint64_t start = 0;
    SB_TRY(request->old ? draft_open_old(&files, change, &file, &start)
                        : draft_damaged(&draft, draft_open_new(&files, change, &file)));
    return send_file(call->peer, file, start, side->size);
}
