#include "common/review/review.h"

#include "common/base/text.h"
#include "common/review/folds.h"
#include "common/review/renames.h"

enum { PROBED_MAX = 100, PROBE_BYTES = 8000 };

review_note *review_changes(sb_arena *arena, const sb_site *site, draft_files *files, change_list changes)
{
    review_note *notes = SB_NEW(arena, review_note, changes.count);
    renames_find(files, changes, notes);
    folds_find(arena, site, files, changes, notes);
    return notes;
}

sb_change_info review_describe(const sb_change *change, const review_note *note)
{
    sb_change_info info = change_describe(change);
    if (note->partner && info.op == OP_CREATE) {
        info.renamed_from = note->partner->path;
        info.old_mode = note->partner->before.mode;
    } else if (note->partner) {
        info.renamed_to = note->partner->path;
    }
    info.similarity = note->similarity;
    info.fold = note->fold;
    info.fold_summary = note->fold_summary;
    return info;
}

static bool is_binary(draft_files *files, const sb_change *change)
{
    OS_SCOPED os_file file = OS_NONE;
    uint8_t probe[PROBE_BYTES];
    size_t got;
    return change->after.kind == OS_FILE && change->after.size && !draft_open_new(files, change, &file) &&
           !os_read_at(file, 0, probe, SB_MIN(sizeof probe, change->after.size), &got) &&
           text_is_binary((sb_bytes){probe, got});
}

sb_error review_send(sb_channel *peer, const sb_site *site, os_dir draft, change_list changes)
{
    SB_SCOPED_ARENA arena = {0};
    SCOPED_FILES files = draft_files_of(draft, site->workspace);
    const review_note *notes = review_changes(&arena, site, &files, changes);
    size_t shown = 0;
    for (size_t i = 0; i < changes.count; i++)
        shown += !notes[i].fold;
    for (size_t i = 0; i < changes.count; i++) {
        sb_change_info info = review_describe(&changes.items[i], &notes[i]);
        info.binary = shown <= PROBED_MAX && !notes[i].fold && is_binary(&files, &changes.items[i]);
        SB_TRY(SB_SEND(peer, &info));
    }
    return SB_OK;
}
