#include "host/cli/choose.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "host/cli/diff.h"
#include "host/cli/prompt.h"
#include "host/cli/summary.h"
#include "host/core/group.h"
#include "host/core/progress.h"

#include <string.h>

typedef struct {
    const char *id;
    sb_bytes text;
    bool more;
} piece;

typedef struct {
    sb_host *host;
    sb_group group;
    os_handle events;
    sb_commit_draft *request;
    change_infos changes;
    SB_LIST(piece) pieces; // of the present file's hunks
    bool declined;         // something was left out
    bool quit;
} chooser;

static sb_error gather_change(void *context, sb_message item)
{
    chooser *self = context;
    sb_arena *arena = &self->host->arena;
    const sb_draft_info *draft = SB_AS(draft_info, item);
    sb_change_info change;
    if (draft) {
        self->request->draft = arena_text(arena, draft->id);
        if (!self->request->revision)
            self->request->revision = arena_text(arena, draft->revision);
        return SB_OK;
    }
    SB_TRY(message_copy(arena, item, &change));
    SB_PUSH(arena, &self->changes, change);
    return SB_OK;
}

static sb_error gather_piece(void *context, sb_message item)
{
    chooser *self = context;
    sb_arena *arena = &self->host->arena;
    const sb_hunk *hunk = SB_AS(hunk, item);
    if (hunk)
        SB_PUSH(arena, &self->pieces,
                (piece){arena_text(arena, hunk->id),
                        {arena_copy(arena, hunk->text.data, hunk->text.size), hunk->text.size},
                        hunk->more});
    return SB_OK;
}

// `letters` are the answers besides q.
static SB_RESULT ask(chooser *self, const char *question, const char *letters, char *answer)
{
    for (sb_host *host = self->host;;) {
        const char *line = prompt_ask(&host->arena, &host->err, self->events, question);
        if (line && !prompt_is_possible())
            output_line(&host->err, STYLE_PLAIN, "%s", line);
        if (!line)
            return error_remedy(error_new(SB_CLOSED, "the choice was not finished, so nothing was committed"),
                                "Answer q to commit what you have chosen so far.");
        *answer = strlen(line) == 1 || text_equal(line, "yes") || text_equal(line, "no") ? *line : '?';
        self->quit = *answer == 'q';
        self->declined |= self->quit || *answer == 'n' || *answer == 'd';
        if (self->quit || strchr(letters, *answer))
            return SB_OK;
    }
}

static SB_RESULT choose_hunks(chooser *self)
{
    patch_painter painter = {.out = &self->host->err};
    char answer = 0;
    SB_EACH(each, self->pieces) {
        if (answer != 'a')
            patch_paint(&painter, each->text);
        if (each->more)
            continue;
        if (answer != 'a')
            SB_TRY(ask(self,
                       "Commit this hunk? [y]es, [n]o, [a]ll the rest of the file, [d]one with it, [q]uit:",
                       "ynad", &answer));
        if (answer == 'd' || self->quit)
            break;
        if (answer != 'n')
            SB_PUSH(&self->host->arena, &self->request->hunks, each->id);
    }
    return SB_OK;
}

static SB_RESULT choose_file(chooser *self, const sb_change_info *change)
{
    sb_host *host = self->host;
    sb_list_hunks request = {self->request->draft, self->request->revision};
    char answer;
    SB_PUSH(&host->arena, &request.only, change->path);
    self->pieces.count = 0;
    SB_TRY(group_each(&self->group, ROLE_FSREADER, SB_MESSAGE(&request),
                      SB_ALLOWED(change_info_schema, hunk_schema), gather_piece, self));
    summary_show_change(&host->err, change);
    if (self->pieces.count && *self->pieces.items[0].id)
        return choose_hunks(self);
    patch_painter painter = {.out = &host->err};
    SB_EACH(each, self->pieces)
        patch_paint(&painter, each->text);
    SB_TRY(ask(self, "Commit this change? [y]es, [n]o, [q]uit:", "yn", &answer));
    if (answer == 'y')
        SB_PUSH(&host->arena, &self->request->only, change->path);
    return SB_OK;
}

static bool is_barred(const chooser *self, const sb_change_info *change)
{
    return change->hidden || change->denied || (change->held && !self->request->allow_held);
}

// `end` moves past what the answer covers.
static SB_RESULT choose_tree(chooser *self, const char *path, bool divisible, size_t first, size_t *end)
{
    sb_host *host = self->host;
    size_t past = first;
    char answer;
    while (past < self->changes.count && path_below(path, self->changes.items[past].path))
        past++;
    summary_show(&host->err, (change_infos){self->changes.items + first, past - first});
    divisible &= past - first > 1;
    SB_TRY(ask(self,
               divisible ? "Commit all of this? [y]es, [n]o, [s]plit it up, [q]uit:"
                         : "Commit all of this? [y]es, [n]o, [q]uit:",
               divisible ? "yns" : "yn", &answer));
    *end = answer == 's' ? first + 1 : past;
    if (answer != 'y')
        return SB_OK;
    const char *taken = NULL;
    for (const sb_change_info *each = self->changes.items + first; each < self->changes.items + past;
         each++) {
        if (is_barred(self, each))
            SB_PUSH(&host->arena, &self->request->except, each->path);
        else if (!taken || !path_below(taken, each->path))
            SB_PUSH(&host->arena, &self->request->only, taken = each->path);
    }
    return SB_OK;
}

// Half of what git wrote is a broken repository.
static const char *git_directory_of(sb_arena *arena, const char *path)
{
    const char *inner = git_inner_path(path);
    return inner ? arena_copy(arena, path, (size_t)(inner - path) - 1) : NULL;
}

static SB_RESULT choose_next(chooser *self, size_t *next)
{
    size_t index = (*next)++;
    const sb_change_info *change = &self->changes.items[index];
    const char *git = git_directory_of(&self->host->arena, change->path);
    bool was_directory = change->old_kind == OS_DIRECTORY;
    bool is_directory = change->kind == OS_DIRECTORY && change->op != OP_DELETE;
    if (git)
        return choose_tree(self, git, false, index, next);
    if (is_barred(self, change)) {
        summary_show_change(&self->host->err, change);
        output_line(&self->host->err, STYLE_FAINT, "It stays in the draft%s.",
                    change->hidden || change->denied ? "" : "; --allow-held offers it");
        self->declined = true;
        return SB_OK;
    }
    if (was_directory || is_directory)
        return choose_tree(self, change->path, !text_equal(path_name(change->path), GIT_DIR), index, next);
    return choose_file(self, change);
}

sb_error choose_changes(sb_host *host, sb_commit_draft *request, bool *chosen)
{
    SCOPED_GROUP group = {0};
    chooser self = {host, .events = OS_NONE, .request = request};
    progress_begin(&host->err, "Reading the draft");
    SB_TRY(group_start(host, host->workspace, ROLE_DRAFTER, &group));
    SB_TRY(group_each(&group, ROLE_DRAFTER,
                      SB_MESSAGE(&(sb_list_changes){request->draft, "", request->only, request->except}),
                      SB_ALLOWED(draft_info_schema, change_info_schema), gather_change, &self));
    progress_end();
    self.declined = request->only.count || request->except.count;
    request->only = (sb_texts){0};
    SB_TRY(os_watch_events(&self.events));
    sb_error error = group_start(host, host->workspace, ROLE_FSREADER, &self.group);
    for (size_t next = 0; !error && !self.quit && next < self.changes.count;)
        error = choose_next(&self, &next);
    group_stop(&self.group);
    *chosen = request->only.count || request->hunks.count;
    // A directory that was split up is in no answer of its own.
    if (!self.declined)
        request->only = request->hunks = (sb_texts){0};
    return error;
}
