#include "fsreader/diff.h"

#include "common/base/text.h"
#include "common/diff/line_diff.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/store/checkpoints.h"
#include "common/store/selection.h"
#include "fsreader/patch_content.h"
#include "fsreader/sides.h"

#include <string.h>

typedef struct differ {
    sb_channel *peer;
    change_list changes;
    draft_files *files;
    bool for_person;
    bool folds_git, folds_ignored;
    bool mid_line; // of a patch that is being turned into a comment
    sb_error (*show)(struct differ *self, const sb_change *change, const review_note *note);
} differ;

static sb_error send_piece(void *context, sb_bytes piece)
{
    return SB_SEND(((differ *)context)->peer, &(sb_patch_piece){piece});
}

static sb_error send_as_comment(void *context, sb_bytes piece)
{
    differ *self = context;
    SB_SCOPED_BUFFER text = {0};
    for (size_t i = 0; i < piece.size; i++) {
        buffer_add_text(&text, self->mid_line ? "" : "# ");
        buffer_add(&text, piece.data + i, 1);
        self->mid_line = piece.data[i] != '\n';
    }
    return send_piece(self, buffer_bytes(&text));
}

// `git apply` passes over what stands between two files' patches.
static SB_RESULT say(differ *self, const char *path, const char *slash, const char *words)
{
    SB_SCOPED_ARENA arena = {0};
    return send_piece(self, bytes_of(arena_format(&arena, "# %s%s: %s\n", text_escaped(&arena, path), slash,
                                                  text_escaped(&arena, words))));
}

static bool is_folded(const differ *self, const review_note *note)
{
    return note->fold && (note->fold_is_gits ? self->folds_git : self->folds_ignored);
}

// A directory that comes or goes with what is in it needs no word of its own.
static bool speaks_for_itself(const differ *self, const sb_change *change)
{
    const sb_change *next = change + 1;
    bool has_more = next < self->changes.items + self->changes.count && path_below(change->path, next->path);
    return change_describe(change).kind == OS_DIRECTORY && change->before.kind != change->after.kind &&
           has_more && !change->held && (change->before.kind == OS_ABSENT || change->after.kind == OS_ABSENT);
}

// A patch knows nothing of directories, and of a mode only whether it is executable.
static SB_RESULT say_what_a_patch_cannot(differ *self, const sb_change *change)
{
    SB_SCOPED_ARENA arena = {0};
    const sb_file_state *before = &change->before, *after = &change->after;
    bool is_directory = before->kind == OS_DIRECTORY || after->kind == OS_DIRECTORY;
    uint64_t differing = before->mode ^ after->mode;
    if (before->kind != after->kind)
        return is_directory && !speaks_for_itself(self, change)
                   ? say(self, change->path, "/",
                         after->kind == OS_DIRECTORY ? "a new directory" : "the directory is deleted")
                   : SB_OK;
    if (!differing || (!is_directory && differing & 0100 && !(differing & ~0111U)))
        return SB_OK;
    return say(self, change->path, is_directory ? "/" : "",
               arena_format(&arena, "mode %03o to %03o", (unsigned)before->mode, (unsigned)after->mode));
}

static sb_error show_patch(differ *self, const sb_change *change, const review_note *note)
{
    bool is_gits = git_inner_path(change->path) || text_equal(path_name(change->path), GIT_DIR);
    if (is_folded(self, note))
        return note->fold_summary ? say(self, note->fold, "/", note->fold_summary) : SB_OK;
    SB_TRY(say_what_a_patch_cannot(self, change));
    bool in_brief = self->folds_git && git_bookkeeping_owner(change->path);
    if (change->after.kind == OS_ABSENT && !change->held &&
        (in_brief || (change->ignored && self->folds_ignored)))
        return change->before.kind == OS_DIRECTORY ? SB_OK : say(self, change->path, "", "deleted");
    SCOPED_SIDES sides = NO_SIDES;
    SB_TRY(sides_open(self->files, change, note, &sides));
    if (sides.baseline_is_gone)
        SB_TRY(say(self, change->path, "",
                   "its baseline is gone or unreadable, so only the draft's side is shown"));
    if (!sides.file.before.mode && !sides.file.after.mode)
        return SB_OK;
    // Git refuses a whole patch if that has a path in a git directory.
    sides.file.brief_binary = self->for_person || is_gits;
    return patch_write(&sides.file, is_gits && !self->for_person ? send_as_comment : send_piece, self);
}

static SB_RESULT count_lines(const patch_file *file, sb_file_stat *stat)
{
    SB_SCOPED_ARENA arena = {0};
    patch_content content;
    SB_TRY(patch_content_read(&arena, file->before, file->after, &content));
    stat->old_size = file->before.size;
    stat->change.binary = content.kind == CONTENT_BINARY;
    if (content.kind != CONTENT_TEXT)
        return SB_OK;
    line_changes changes = line_diff(&arena, content.before_lines, content.after_lines);
    SB_EACH(each, changes) {
        stat->added += each->after.end - each->after.start;
        stat->removed += each->before.end - each->before.start;
    }
    return SB_OK;
}

static sb_error show_stat(differ *self, const sb_change *change, const review_note *note)
{
    sb_file_stat stat = {review_describe(change, note)};
    if (is_folded(self, note))
        return note->fold_summary ? SB_SEND(self->peer, &stat) : SB_OK;
    if (speaks_for_itself(self, change))
        return SB_OK;
    stat.change.fold = stat.change.fold_summary = "";
    SCOPED_SIDES sides = NO_SIDES;
    SB_TRY(sides_open(self->files, change, note, &sides));
    SB_TRY(count_lines(&sides.file, &stat));
    return SB_SEND(self->peer, &stat);
}

static SB_RESULT show_all(const sb_call *call, const sb_draft *draft, differ self)
{
    const sb_site *site = &((const sb_reader *)call->role)->site;
    SCOPED_FILES files = draft_files_of(draft->dir, site->workspace);
    self.changes = draft->changes;
    self.files = &files;
    const review_note *notes = review_changes(call->arena, site, &files, draft->changes);
    for (size_t i = 0; i < draft->changes.count; i++)
        if (!notes[i].partner || draft->changes.items[i].after.kind != OS_ABSENT)
            SB_TRY(self.show(&self, &draft->changes.items[i], &notes[i]));
    return SB_OK;
}

sb_error diff_show(const sb_call *call)
{
    const sb_reader *reader = call->role;
    const sb_site *site = &reader->site;
    const sb_show_diff *request = call->request;
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(draft_find(call->arena, site, reader->drafts, request->draft, &draft));
    SB_TRY(draft_read(call->arena, &draft, true));
    SB_TRY(checkpoint_narrow(call->arena, &draft, request->checkpoint));
    SB_TRY(selection_narrow(call->arena, &draft, request->only, request->except));
    bool folds = !request->all && !request->only.count;
    differ self = {call->peer, .for_person = request->brief_binary, .folds_git = folds,
                   .folds_ignored = folds && (request->brief_binary || request->stat),
                   .show = request->stat ? show_stat : show_patch};
    // Only for this request: the file tools do not reach into the second root.
    tree_graft(site->workspace, site->git_root.dir);
    sb_error error = show_all(call, &draft, self);
    tree_graft(site->workspace, OS_NONE);
    return draft_damaged(&draft, error);
}
