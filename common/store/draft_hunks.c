#include "common/store/draft_hunks.h"

#include "common/base/text.h"
#include "common/git/layout.h"

enum { HEAD_SIZE = 8000 };

// Most of a large binary file need not be read to know that.
static SB_RESULT may_be_text(draft_files *files, const sb_change *change, bool *text)
{
    OS_SCOPED os_file file = OS_NONE;
    uint8_t head[HEAD_SIZE];
    size_t got = 0;
    *text = change->before.size <= LINES_MAX_BYTES && change->after.size <= LINES_MAX_BYTES &&
            (change->before.kind == OS_FILE || change->after.kind == OS_FILE) &&
            change->before.kind != OS_SYMLINK && change->after.kind != OS_SYMLINK;
    if (!*text || change->after.size < DRAFT_BASELINE_MAX)
        return SB_OK;
    SB_TRY(draft_open_new(files, change, &file));
    SB_TRY(os_read_at(file, 0, head, sizeof head, &got));
    *text = !text_is_binary((sb_bytes){head, got});
    return SB_OK;
}

sb_error change_hunks_read(draft_files *files, const sb_change *change, change_hunks *found)
{
    bool text;
    SB_TRY(may_be_text(files, change, &text));
    if (!text)
        return SB_OK;
    sb_error gone =
        change->before.kind == OS_FILE ? draft_load(files, change, true, &found->old_text) : SB_OK;
    SB_TRY(error_unless(gone, SB_NOT_FOUND));
    if (change->after.kind == OS_FILE)
        SB_TRY(draft_load(files, change, false, &found->new_text));
    sb_bytes old = buffer_bytes(&found->old_text), new = buffer_bytes(&found->new_text);
    if (text_is_binary(old) || text_is_binary(new) || !lines_split(&found->arena, old, &found->before) ||
        !lines_split(&found->arena, new, &found->after))
        return SB_OK;
    found->hunks = hunks_find(&found->arena, found->before, found->after);
    // Half of a change to one of git's own files is a broken repository.
    found->separable = !gone && change->before.kind == change->after.kind && !change->hidden &&
                       !change->stand_in && !git_inner_path(change->path);
    return SB_OK;
}

void change_hunks_release(change_hunks *found)
{
    arena_release(&found->arena);
    buffer_release(&found->old_text);
    buffer_release(&found->new_text);
}

const char *hunk_path_digits(sb_arena *arena, const char *path)
{
    return arena_copy(arena, digest_name(arena, bytes_of(path)), HUNK_PATH_DIGITS);
}

const char *hunk_id(sb_arena *arena, const char *path, const change_hunks *found, const text_hunk *hunk)
{
    SB_SCOPED_BUFFER all = {0};
    sb_bytes old = lines_between(found->before, hunk->span.before);
    sb_bytes new = lines_between(found->after, hunk->span.after);
    buffer_format(&all, "%u %zu %zu %s", hunk->span.after.start, old.size, new.size, path);
    buffer_add(&all, old.data, old.size);
    buffer_add(&all, new.data, new.size);
    return arena_format(arena, "%s%s", hunk_path_digits(arena, path), digest_name(arena, buffer_bytes(&all)));
}
