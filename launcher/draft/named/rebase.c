#include "launcher/draft/named/rebase.h"

#include "common/base/text.h"
#include "common/diff/three_way.h"
#include "common/git/index.h"
#include "common/git/layout.h"
#include "common/git/stand_in.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/draft_hunks.h"

enum { OVERLAPS_NAMED = 8 };

typedef struct {
    const rebase_site *site;
    sb_change *change;
    sb_merge_item *item;
    sb_file_state present;
    os_file file;   // the workspace's
    sb_buffer text; // its bytes, unless it is too large to merge
} rebaser;

static bool has_same_entries(os_dir parent, const sb_change *change)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    if (os_open_file(parent, path_name(change->path), &file, &status))
        return false;
    sb_digest entries = git_index_digest_file(file);
    return bytes_equal(digest_bytes(&entries), change->before.entries);
}

bool rebase_is_needless(const rebase_site *site, const sb_change *change)
{
    const sb_file_state *before = &change->before;
    const os_status *now = &site->now;
    if (change->stand_in && now->kind == before->kind && now->kind != OS_DIRECTORY)
        return git_stand_in_holds(&site->files->workspace, change);
    if (before->entries.size && !change->stale && now->kind == OS_FILE)
        return has_same_entries(site->parent, change);
    if (change->stale || !state_is_unchanged(before, now))
        return false;
    // Without the old bytes, only the commit can tell what a later ctime means.
    return now->kind == OS_DIRECTORY ? now->mode == before->mode
                                     : now->kind != OS_FILE || now->ctime == before->ctime ||
                                           !(change->baseline_end || before->digest.size);
}

static SB_RESULT refuse(const rebaser *self, const char *reason)
{
    self->item->result = MERGE_CONFLICT;
    self->item->reason = reason;
    return SB_OK;
}

static SB_RESULT read_present(rebaser *self, bool *steady)
{
    const rebase_site *site = self->site;
    const char *name = path_name(self->change->path);
    os_status again = site->now;
    self->present = site->now.kind == OS_ABSENT ? (sb_file_state){.target = ""} : state_of(&site->now);
    if (site->now.kind == OS_SYMLINK)
        SB_TRY(os_read_link(site->arena, site->parent, name, &self->present.target));
    if (site->now.kind == OS_FILE) {
        size_t got = 0, size = site->now.size <= LINES_MAX_BYTES ? site->now.size : 0;
        SB_TRY(os_open_file(site->parent, name, &self->file, &again));
        SB_TRY(os_read_at(self->file, 0, buffer_reserve(&self->text, size), size, &got));
        buffer_resize(&self->text, got);
        SB_TRY(os_status_of(self->file, &again));
    }
    *steady = state_is_unchanged(&self->present, &again) && again.ctime == site->now.ctime;
    return SB_OK;
}

// A directory's mode is no reason for a conflict.
static SB_RESULT is_present(const rebaser *self, bool old, bool *same)
{
    const sb_change *change = self->change;
    const sb_file_state *side = old ? &change->before : &change->after, *present = &self->present;
    *same = side->kind == present->kind;
    if (!*same || side->kind == OS_ABSENT || side->kind == OS_DIRECTORY)
        return SB_OK;
    *same = !(old && change->stale) && side->mode == present->mode && side->size == present->size &&
            text_equal(side->target, present->target);
    if (!*same || side->kind != OS_FILE || !side->size)
        return SB_OK;
    if (old && side->digest.size) {
        sb_digest digest;
        SB_TRY(digest_file(self->file, side->size, &digest));
        *same = bytes_equal(digest_bytes(&digest), side->digest);
        return SB_OK;
    }
    OS_SCOPED os_file kept = OS_NONE;
    uint64_t start = 0;
    *same = false;
    if (old && !change->baseline_end)
        return SB_OK;
    SB_TRY(old ? draft_open_old(self->site->files, change, &kept, &start)
               : draft_open_new(self->site->files, change, &kept));
    return content_equal_at(kept, start, self->file, side->size, same);
}

static SB_RESULT adopt(const rebaser *self, unsigned result)
{
    sb_change *change = self->change;
    self->item->result = result;
    change->leaves = result == MERGE_SAME;
    if (change->leaves)
        return SB_OK;
    sb_bytes digest = result == MERGE_REBASED ? change->before.digest : (sb_bytes){0};
    change->before = self->present;
    change->before.digest = digest;
    change->stale = false;
    return draft_store_baseline(self->site->files->draft, change, buffer_bytes(&self->text));
}

static const char *name_overlaps(sb_arena *arena, line_ranges overlaps)
{
    SB_SCOPED_BUFFER text = {0};
    for (size_t i = 0; i < SB_MIN(overlaps.count, OVERLAPS_NAMED); i++) {
        line_range range = overlaps.items[i];
        buffer_format(&text, "%s%u", i ? ", " : "", range.start + 1);
        if (range.end > range.start + 1)
            buffer_format(&text, "-%u", range.end);
    }
    bool several = overlaps.count > 1 || overlaps.items[0].end > overlaps.items[0].start + 1;
    return arena_format(arena, "the edits overlap at line%s %s%s of the workspace's file", several ? "s" : "",
                        buffer_text(&text), overlaps.count > OVERLAPS_NAMED ? " and more" : "");
}

static bool split(sb_arena *arena, const sb_buffer *text, line_list *lines)
{
    return !text_is_binary(buffer_bytes(text)) && lines_split(arena, buffer_bytes(text), lines);
}

static SB_RESULT merge_text(const rebaser *self)
{
    SB_SCOPED_ARENA arena = {0};
    SB_SCOPED_BUFFER old = {0}, new = {0}, merged = {0};
    sb_change *change = self->change;
    line_list base, ours, theirs;
    if (change->stale)
        return refuse(self, "it was edited while the command ran, so its baseline is lost");
    if (git_inner_path(change->path))
        return refuse(self, "git's own files are not merged");
    if ((change->before.size && !change->baseline_end) || change->after.size > LINES_MAX_BYTES ||
        self->present.size > LINES_MAX_BYTES)
        return refuse(self, "it is binary, or too large to merge");
    SB_TRY(draft_load(self->site->files, change, true, &old));
    SB_TRY(draft_load(self->site->files, change, false, &new));
    if (!split(&arena, &old, &base) || !split(&arena, &new, &ours) || !split(&arena, &self->text, &theirs))
        return refuse(self, "it is binary, or too large to merge");
    line_ranges overlaps = three_way_merge(&arena, base, ours, theirs, &merged);
    if (overlaps.count)
        return refuse(self, name_overlaps(self->site->arena, overlaps));
    uint64_t our_bits = change->before.mode ^ change->after.mode;
    change->after.mode = (change->after.mode & our_bits) | (self->present.mode & ~our_bits);
    if (change->after.mode == self->present.mode &&
        bytes_equal(buffer_bytes(&merged), buffer_bytes(&self->text)))
        return adopt(self, MERGE_SAME);
    SB_TRY(draft_store_version(self->site->files->draft, change, self->site->version, buffer_bytes(&merged),
                               true));
    return adopt(self, MERGE_MERGED);
}

static const char *why_not(const sb_change *change, unsigned present)
{
    if (present == OS_ABSENT)
        return "it was deleted in the workspace, and the draft changes it";
    if (change->before.kind == OS_ABSENT)
        return "both the workspace and the draft created it";
    if (change->after.kind == OS_ABSENT)
        return "it was changed in the workspace, and the draft deletes it";
    return "both the workspace and the draft changed it, and not as text";
}

static SB_RESULT decide(rebaser *self)
{
    sb_change *change = self->change;
    bool steady = false, as_before, as_after;
    sb_error unreadable = read_present(self, &steady);
    if (unreadable || !steady)
        return refuse(self, unreadable ? "it cannot be read" : "it is being written to");
    SB_TRY(is_present(self, true, &as_before));
    SB_TRY(is_present(self, false, &as_after));
    if (as_after && !(as_before && change->after.mode != self->present.mode))
        return adopt(self, MERGE_SAME);
    if (as_before || (self->present.kind == OS_ABSENT && change->after.kind == OS_DIRECTORY))
        return adopt(self, MERGE_REBASED);
    if (change->before.kind == OS_FILE && change->after.kind == OS_FILE && self->present.kind == OS_FILE)
        return merge_text(self);
    return refuse(self, why_not(change, self->present.kind));
}

sb_error rebase_change(const rebase_site *site, sb_change *change, sb_merge_item *item)
{
    rebaser self = {site, change, item, .file = OS_NONE};
    sb_error error = decide(&self);
    os_close(&self.file);
    buffer_release(&self.text);
    return error;
}
