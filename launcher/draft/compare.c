#include "launcher/draft/compare.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/tree.h"
#include "launcher/draft/baseline.h"
#include "launcher/draft/copy/copy.h"
#include "launcher/draft/git/stand_ins.h"
#include "launcher/draft/layer.h"
#include "launcher/draft/limits.h"
#include "launcher/draft/named/earlier.h"
#include "launcher/draft/named/named.h"

#include <stdlib.h>
#include <string.h>

#define NO_CHANGE SIZE_MAX
enum { PRIVILEGE_BITS = 06000 };

// A directory that exists in the draft, in the survey, or in both.
typedef struct {
    sb_arena arena;
    os_entries names; // OS_ABSENT for those that only the survey has
    size_t next;
    const survey_dir *old;
    bool in_draft;     // the draft's trail is in it
    bool in_workspace; // the workspace's trail is in it: it is still the surveyed directory
    bool replaces;     // what the draft lacks here is gone
    bool keeps;        // something in it cannot be deleted
    bool has_earlier;  // the named draft already changes something in it
    bool covered;      // and had removed it, so the run saw nothing of the workspace's
    size_t change;     // its own
    size_t parent_path;
} level;

// An unreadable file is made readable, which its other names must not show as a change of mode.
typedef struct {
    uint64_t inode;
    uint32_t mode;
} opened_file;

typedef struct {
    open_run *run;
    seal_remarks *remarks;
    dir_trail draft;
    dir_trail workspace;
    sb_buffer path;
    SB_LIST(level) levels;
    SB_LIST(opened_file) opened;
    baseline_store baselines;
    draft_files earlier_files;
    draft_usage usage;
} walk;

static level *top(const walk *self)
{
    return &self->levels.items[self->levels.count - 1];
}

static void remark(walk *self, seal_tally *tally)
{
    if (!tally->count++)
        tally->first = arena_text(&self->run->arena, buffer_text(&self->path));
}

static SB_RESULT add_change(walk *self, sb_change *change, bool is_first)
{
    sb_draft *draft = &self->run->draft;
    sb_denial denial =
        limits_count(&self->run->arena, &draft->header.policy, &self->usage, change->after.size);
    if (denial.code) {
        self->run->guard.verdict = denial;
        return limits_refuse(&denial);
    }
    change->path = arena_copy(&self->run->arena, self->path.data, self->path.size);
    if (is_first && top(self)->old) {
        change->parent_inode = top(self)->old->listing->inode;
        change->parent_birth = top(self)->old->listing->birth;
    }
    SB_PUSH(&self->run->arena, &draft->changes, *change);
    return SB_OK;
}

static void add_missing(level *here, os_entries names)
{
    size_t present = here->names.count;
    SB_EACH(entry, names)
        if (!present || !bsearch(entry, here->names.items, present, sizeof *entry, text_order))
            SB_PUSH(&here->arena, &here->names, *entry);
    if (here->names.count > present)
        qsort(here->names.items, here->names.count, sizeof(os_entry), text_order);
}

static void add_vanished_names(const walk *self, level *here)
{
    os_entries surveyed = {0}, earlier = {0};
    const sb_listing *listing = here->old && !here->covered ? here->old->listing : NULL;
    for (size_t i = 0; listing && i < listing->count; i++)
        SB_PUSH(&here->arena, &surveyed, (os_entry){.name = listing_name(listing, &listing->entries[i])});
    if (here->has_earlier)
        earlier_add_names(&here->arena, self->run->earlier, buffer_text(&self->path), &earlier);
    add_missing(here, surveyed);
    add_missing(here, earlier);
}

static SB_RESULT enter_workspace(walk *self, const char *name, level *here)
{
    os_status status;
    sb_error error = trail_enter(&self->workspace, name);
    if (error)
        return error->code == SB_NOT_FOUND || error->code == SB_PERMISSION ? SB_OK : error;
    SB_TRY(os_status_of(trail_top(&self->workspace), &status));
    here->in_workspace =
        status.inode == here->old->listing->inode && status.birth == here->old->listing->birth;
    return here->in_workspace ? SB_OK : trail_leave(&self->workspace);
}

static SB_RESULT descend(walk *self, const char *name, level inner)
{
    bool reachable = !self->levels.count || top(self)->in_workspace;
    SB_PUSH(&self->draft.arena, &self->levels, inner);
    level *here = top(self);
    if (here->old && reachable)
        SB_TRY(enter_workspace(self, name, here));
    if (here->in_draft) {
        SB_TRY(trail_enter(&self->draft, name));
        SB_TRY(layer_list(&here->arena, self->run->copy, buffer_text(&self->path), trail_top(&self->draft),
                          &here->names));
        if ((here->old || here->has_earlier) && !here->replaces)
            SB_TRY(layer_is_replacement(trail_top(&self->draft), &here->replaces));
    }
    if (here->replaces)
        add_vanished_names(self, here);
    return SB_OK;
}

// A directory with a secret in it stays, and cannot make way for anything else either.
static SB_RESULT ascend(walk *self)
{
    level left = *top(self);
    arena_release(&top(self)->arena);
    self->levels.count--;
    buffer_resize(&self->path, left.parent_path);
    if (left.keeps && !left.in_draft && left.change != NO_CHANGE) {
        sb_change *change = &self->run->draft.changes.items[left.change];
        change->hidden = change->after.kind != OS_ABSENT;
        if (!change->hidden)
            change->path = NULL;
    }
    if (left.keeps && !left.in_draft)
        top(self)->keeps = true;
    if (left.in_workspace)
        SB_TRY(trail_leave(&self->workspace));
    return left.in_draft ? trail_leave(&self->draft) : SB_OK;
}

static SB_RESULT make_readable(walk *self, const char *name, os_status *status)
{
    uint32_t needed = status->kind == OS_DIRECTORY ? 0700 : status->kind == OS_FILE ? 0400 : 0;
    if ((status->mode & needed) == needed) {
        for (size_t i = 0; status->links > 1 && i < self->opened.count; i++)
            if (self->opened.items[i].inode == status->inode)
                status->mode = self->opened.items[i].mode;
        return SB_OK;
    }
    if (status->kind == OS_FILE && status->links > 1)
        SB_PUSH(&self->draft.arena, &self->opened, (opened_file){status->inode, status->mode});
    return os_set_mode_at(trail_top(&self->draft), name, status->mode | needed);
}

// Only kind, mode, size and time say anything about what a draft holds.
static SB_RESULT read_new(walk *self, const os_entry *entry, sb_file_state *after, bool *removed)
{
    os_dir dir = trail_top(&self->draft);
    os_status status = {entry->kind};
    *removed = entry->kind == OS_ABSENT;
    if (entry->kind == OS_SPECIAL)
        remark(self, &self->remarks->special);
    *after = (sb_file_state){.target = ""};
    if (entry->kind == OS_SPECIAL || *removed)
        return SB_OK;
    SB_TRY(os_status_at(dir, entry->name, &status));
    SB_TRY(make_readable(self, entry->name, &status));
    *after = (sb_file_state){.kind = status.kind,
                             .mode = status.mode,
                             .size = state_of(&status).size,
                             .mtime = status.mtime,
                             .target = ""};
    if (status.kind != OS_SYMLINK)
        return SB_OK;
    open_run *run = self->run;
    const char *target;
    SB_TRY(os_read_link(&run->arena, dir, entry->name, &target));
    after->target = copy_meant_target(&run->arena, run->copy, run->live->site->workspace_path, target);
    after->size = after->target == target ? after->size : strlen(after->target);
    return SB_OK;
}

static SB_RESULT read_old(walk *self, const char *name, const listed_entry *old, sb_change *change)
{
    os_dir dir = trail_top(&self->workspace);
    os_status now = {OS_ABSENT};
    if (top(self)->in_workspace)
        SB_TRY(error_unless(old && old->kind == OS_DIRECTORY ? trail_status(&self->workspace, name, &now)
                                                             : os_status_at(dir, name, &now),
                            SB_PERMISSION));
    const survey_dir *inner = survey_child(top(self)->old, old);
    if (inner) {
        const sb_listing *listing = inner->listing;
        change->before = (sb_file_state){.kind = OS_DIRECTORY,
                                         .mode = listing->mode,
                                         .inode = listing->inode,
                                         .birth = listing->birth,
                                         .target = ""};
        change->stale = !state_is_same_inode(&change->before, &now);
        // The view copies a directory with the mode that it has then, which the person may have changed.
        if (!change->stale && change->after.kind == OS_DIRECTORY && change->after.mode == now.mode)
            change->before.mode = now.mode;
        return SB_OK;
    }
    // With no `old`, the command removed what someone created during the run.
    change->stale = !old || !survey_still_holds(&self->run->survey, old, &now);
    sb_file_state unknown = {.kind = old ? old->kind : now.kind, .mode = change->after.mode, .target = ""};
    change->before = change->stale ? unknown : state_of(&now);
    if (!change->stale && now.kind == OS_SYMLINK)
        change->stale = os_read_link(&self->run->arena, dir, name, &change->before.target) != SB_OK;
    return SB_OK;
}

// A repository that loses its configuration would lose the credentials, so that stays hidden.
static const stand_in *stand_in_shown(const walk *self, const sb_change *change)
{
    const char *path = buffer_text(&self->path);
    return change->after.kind != OS_FILE && git_is_config(path) ? NULL
                                                                : stand_ins_find(&self->run->survey, path);
}

// The survey has the second root under this name.
static SB_RESULT find_git_file(const walk *self, listed_entry *file)
{
    os_status status;
    SB_TRY(os_status_at(trail_top(&self->workspace), GIT_DIR, &status));
    *file = (listed_entry){status.inode, .kind = OS_FILE};
    return SB_OK;
}

static SB_RESULT is_no_change(const walk *self, const char *name, const sb_change *change, bool *same)
{
    const sb_file_state *before = &change->before, *after = &change->after;
    if (change->stand_in && before->kind != OS_DIRECTORY)
        return stand_in_is_unchanged(stand_in_shown(self, change), trail_top(&self->draft), after, same);
    *same = before->entries.size && bytes_equal(before->entries, after->entries);
    if (*same)
        return SB_OK;
    *same = before->kind == after->kind;
    if (!*same || before->kind == OS_ABSENT)
        return SB_OK;
    *same = before->mode == after->mode;
    if (before->kind == OS_DIRECTORY)
        return SB_OK;
    *same =
        *same && !change->stale && before->size == after->size && text_equal(before->target, after->target);
    if (*same && before->kind == OS_FILE)
        return baseline_is_same(trail_top(&self->workspace), trail_top(&self->draft), name, same);
    return SB_OK;
}

static void drop_privileges(walk *self, sb_change *change)
{
    if (change->after.kind == OS_FILE && change->after.mode & PRIVILEGE_BITS) {
        change->after.mode &= ~(uint64_t)PRIVILEGE_BITS;
        remark(self, &self->remarks->privileged);
    }
}

static SB_RESULT add_examined(walk *self, const char *name, sb_change *change, bool is_first)
{
    if (change->after.kind == OS_FILE &&
        rules_step(&self->run->rules, 0, buffer_text(&self->path), false) & RULE_SUSPECT)
        change->held = rules_find_secret(trail_top(&self->draft), name);
    return add_change(self, change, is_first);
}

static SB_RESULT record(walk *self, const char *name, sb_change *change, size_t *index)
{
    bool same;
    if (!change->hidden && git_is_index(buffer_text(&self->path)))
        indexes_examine(&self->run->arena, self->run->indexes,
                        top(self)->in_workspace ? trail_top(&self->workspace) : OS_NONE,
                        trail_top(&self->draft), buffer_text(&self->path), change);
    SB_TRY(is_no_change(self, name, change, &same));
    *index = same ? NO_CHANGE : self->run->draft.changes.count;
    if (same)
        return SB_OK;
    if (change->stand_in && change->before.kind == OS_FILE)
        SB_TRY(baseline_keep_bytes(&self->baselines, stand_in_shown(self, change)->content, change));
    else
        SB_TRY(baseline_keep(&self->baselines, trail_top(&self->workspace), name, change));
    drop_privileges(self, change);
    return add_examined(self, name, change, true);
}

// For a path that the named draft already changes.
static SB_RESULT record_again(walk *self, const char *name, const sb_change *prior, sb_change *change,
                              size_t *index)
{
    bool alters;
    drop_privileges(self, change);
    if (!change->hidden && git_is_index(prior->path))
        indexes_examine(&self->run->arena, self->run->indexes, OS_NONE, trail_top(&self->draft), prior->path,
                        change);
    SB_TRY(earlier_continue(&self->earlier_files, prior, trail_top(&self->draft), name, change, &alters));
    *index = alters ? self->run->draft.changes.count : NO_CHANGE;
    return alters ? add_examined(self, name, change, false) : SB_OK;
}

static SB_RESULT compare_entry(walk *self, const os_entry *entry, size_t parent_path)
{
    level *here = top(self);
    const listed_entry *old = survey_find(here->old, entry->name);
    sb_change change = {.before.target = "",
                        .hidden = old && (here->old->covered || survey_hides(here->old, old))};
    // What the run could not see, it has neither moved nor added to.
    change.hidden |= old && copy_left_out(self->run->copy, buffer_text(&self->path));
    bool removed;
    SB_TRY(read_new(self, entry, &change.after, &removed));
    const char *path = buffer_text(&self->path);
    bool has_earlier = here->has_earlier && changes_reach(self->run->earlier, path);
    const sb_change *prior = has_earlier ? earlier_find(self->run->earlier, path) : NULL;
    old = here->covered && !prior ? NULL : old;
    listed_entry git_file;
    if (self->run->git_file_is_plain && trail_is_at_graft(&self->workspace, entry->name) &&
        self->levels.count == 1) {
        SB_TRY(find_git_file(self, &git_file));
        old = &git_file;
    }
    const stand_in *shown = change.hidden ? stand_in_shown(self, &change) : NULL;
    change.stand_in = shown;
    change.hidden &= !shown;
    old = change.hidden ? NULL : old;
    // The workspace has lost a directory in which the draft has changes. They conflict, whatever the run
    // does.
    bool lost = has_earlier && !prior && !survey_child(here->old, old);
    if (!prior && shown && shown->kind != OS_DIRECTORY)
        change.before = stand_in_state(&self->run->arena, shown);
    else if (!prior && !lost && !change.hidden && (old || removed))
        SB_TRY(read_old(self, entry->name, old, &change));

    if (change.before.kind == OS_SPECIAL)
        remark(self, &self->remarks->special);
    here->keeps |= change.hidden || change.before.kind == OS_SPECIAL;
    level inner = {.old = survey_child(here->old, old),
                   .in_draft = change.after.kind == OS_DIRECTORY,
                   .has_earlier = has_earlier,
                   .covered = here->covered || (prior && prior->after.kind != OS_DIRECTORY),
                   .change = NO_CHANGE,
                   .parent_path = parent_path};
    inner.replaces = here->replaces || !inner.in_draft;
    if (change.before.kind != OS_SPECIAL) {
        if (prior)
            SB_TRY(record_again(self, entry->name, prior, &change, &inner.change));
        else if (!lost || !inner.in_draft)
            SB_TRY(record(self, entry->name, &change, &inner.change));
        if (inner.in_draft || (!inner.covered && (inner.old || has_earlier)))
            return descend(self, entry->name, inner);
    }
    buffer_resize(&self->path, parent_path);
    return SB_OK;
}

static SB_RESULT step(walk *self)
{
    level *here = top(self);
    if (here->next == here->names.count)
        return ascend(self);
    const os_entry *entry = &here->names.items[here->next++];
    size_t parent_path = path_push(&self->path, entry->name);
    if (self->path.size > SB_PATH_MAX)
        return error_remedy(
            error_new(SB_LIMIT, "the run's changes were dropped: a path is over %d bytes long", SB_PATH_MAX),
            "Make the command nest directories less deeply.");
    if (!path_name_is_reserved(entry->name))
        return compare_entry(self, entry, parent_path);
    here->keeps |= survey_find(here->old, entry->name) != NULL;
    if (entry->kind != OS_ABSENT)
        remark(self, &self->remarks->reserved);
    buffer_resize(&self->path, parent_path);
    return SB_OK;
}

static void drop_cancelled(change_list *changes)
{
    size_t kept = 0;
    SB_EACH(change, *changes)
        if (change->path)
            changes->items[kept++] = *change;
    changes->count = kept;
}

static void walk_release(walk *self)
{
    SB_EACH(each, self->levels)
        arena_release(&each->arena);
    trail_release(&self->draft);
    trail_release(&self->workspace);
    buffer_release(&self->path);
    baseline_release(&self->baselines);
    draft_files_release(&self->earlier_files);
}

sb_error compare_trees(const sb_site *site, open_run *run, seal_remarks *remarks)
{
    os_dir keeper = run->named ? run->named->draft.dir : run->draft.dir;
    __attribute__((cleanup(walk_release)))
    walk self = {.run = run,
                 .remarks = remarks,
                 .draft.root = run->draft.dir,
                 .workspace.root = site->workspace,
                 .baselines = {keeper, OS_NONE, &run->arena},
                 .earlier_files = draft_files_of(keeper, site->workspace)};
    if (run->named)
        SB_TRY(baseline_continue(&self.baselines));
    const survey_dir *root = run->survey.dirs.items[0];
    os_status status;
    SB_TRY(os_status_at(run->draft.dir, DRAFT_CONTENT, &status));
    remarks->root_mode = status.mode != root->listing->mode;
    SB_TRY(make_readable(&self, DRAFT_CONTENT, &status));
    // The root of the trail, not a level of it: each level must be the `..` of the next.
    OS_SCOPED os_dir content = OS_NONE;
    SB_TRY(os_open_beneath(run->draft.dir, DRAFT_CONTENT, &content));
    self.draft.root = content;
    SB_TRY(descend(&self, ".", (level){.old = root, .in_draft = true, .has_earlier = run->earlier.count}));
    while (self.levels.count)
        SB_TRY(step(&self));
    drop_cancelled(&run->draft.changes);
    return baseline_finish(&self.baselines);
}
