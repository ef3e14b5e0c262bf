// Rebases a draft onto what the person has done since. Only what conflicts is looked at.
#include "common/paths/path.h"
#include "common/paths/policy.h"
#include "common/store/checkpoints.h"
#include "launcher/draft/named/rebase.h"
#include "launcher/draft/named/revise.h"

#include <string.h>

typedef struct {
    sb_arena *arena;
    const sb_drafter *drafter;
    const sb_draft *draft;
    draft_files files;
    sb_survey surveys[2]; // by the draft's policy and by the present one
    change_list altered;
    const char *last_added; // the deepest directory that this merge has given the draft so far
    SB_LIST(sb_merge_item) items;
} merger;

static void merger_release(merger *self)
{
    draft_files_release(&self->files);
    for (size_t i = 0; i < SB_COUNT(self->surveys); i++)
        survey_release(&self->surveys[i]);
}

// What a merge reads ends up where runs can see it.
static bool may_read(const merger *self, const sb_change *change, const os_status *now)
{
    for (size_t i = 0; i < SB_COUNT(self->surveys) && now->kind != OS_ABSENT; i++) {
        survey_dir *dir;
        const listed_entry *entry = survey_locate(&self->surveys[i], change->path, &dir);
        if (!entry || survey_hides(dir, entry) ||
            (now->kind != OS_DIRECTORY && !survey_still_holds(&self->surveys[i], entry, now)))
            return false;
    }
    return !change->hidden && !change->withheld && !change->stand_in;
}

static void report(merger *self, const char *path, unsigned result, const char *reason)
{
    SB_PUSH(self->arena, &self->items, (sb_merge_item){path, result, reason});
}

static SB_RESULT check_emptied(merger *self, const sb_change *change, os_dir parent)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries inside = {0};
    if (os_open_beneath(parent, path_name(change->path), &dir) || os_list(&arena, dir, &inside))
        return SB_OK;
    SB_EACH(entry, inside) {
        if (change_find(self->draft->changes, path_join(&arena, change->path, entry->name)))
            continue;
        report(self, change->path, MERGE_CONFLICT,
               "the draft removes this directory, which has gained an entry");
        break;
    }
    return SB_OK;
}

// A new file outlives the directory that it was made in, as in git. False if something else has the name.
static bool restore_parents(merger *self, const char *path, bool *restored)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *above = arena_copy(self->arena, path, (size_t)(slash - path));
        const sb_change *own = change_find(self->draft->changes, above);
        os_dir parent;
        os_status now, around = {0};
        if (cursor_status(&self->files.workspace, above, &parent, &now))
            return false;
        if (own && own->after.kind == OS_DIRECTORY)
            continue;
        if (now.kind != OS_DIRECTORY && (now.kind != OS_ABSENT || own))
            return false;
        if (now.kind == OS_DIRECTORY || (self->last_added && path_below(above, self->last_added)))
            continue;
        if (parent != OS_NONE)
            sb_ignore(os_status_of(parent, &around));
        SB_PUSH(self->arena, &self->altered,
                (sb_change){
                    above, {.target = ""}, {OS_DIRECTORY, 0755, .target = ""}, around.inode, around.birth});
        report(self, above, MERGE_REBASED, "");
        self->last_added = above;
        *restored = true;
    }
    return true;
}

static SB_RESULT merge_change(merger *self, const sb_change *current, size_t index)
{
    SB_SCOPED_ARENA arena = {0};
    sb_change change = *current;
    const sb_change *above = change_find(self->draft->changes, path_parent(&arena, change.path));
    rebase_site site = {self->arena, &self->files,
                        .version = version_of(self->draft->checkpoints.count, index)};
    SCOPED_CURSOR cursor = cursor_at(self->drafter->site.workspace);
    os_status around = {0};
    sb_merge_item item = {change.path, MERGE_REBASED, ""};
    if (cursor_status(&cursor, change.path, &site.parent, &site.now)) {
        report(self, change.path, MERGE_CONFLICT, "it cannot be read");
        return SB_OK;
    }
    if (site.parent != OS_NONE)
        SB_TRY(os_status_of(site.parent, &around));
    bool restored = false,
         in_new_directory = above && above->after.kind == OS_DIRECTORY && site.parent == OS_NONE;
    if (site.parent == OS_NONE && !in_new_directory && change.before.kind == OS_ABSENT &&
        !restore_parents(self, change.path, &restored)) {
        report(self, change.path, MERGE_CONFLICT, "its directory was replaced by something else");
        return SB_OK;
    }
    bool needless = rebase_is_needless(&site, &change);
    bool moved = site.parent != OS_NONE &&
                 (around.inode != change.parent_inode || around.birth != change.parent_birth);
    if (!needless && !may_read(self, &change, &site.now))
        item = (sb_merge_item){change.path, MERGE_CONFLICT, "it is hidden, or has only just changed"};
    else if (!needless)
        SB_TRY(rebase_change(&site, &change, &item));
    if (!needless || moved)
        SB_PUSH(self->arena, &self->items, item);
    if ((!needless || moved) && item.result != MERGE_CONFLICT) {
        change.parent_inode = around.inode;
        change.parent_birth = around.birth;
        SB_PUSH(self->arena, &self->altered, change);
    }
    bool removes = site.now.kind == OS_DIRECTORY && change.after.kind != OS_DIRECTORY;
    return removes && item.result != MERGE_CONFLICT ? check_emptied(self, &change, site.parent) : SB_OK;
}

static SB_RESULT survey_by(merger *self, const sb_policy *policy, sb_survey *survey)
{
    sb_rules *rules = SB_NEW(self->arena, sb_rules, 1);
    *rules = rules_build(self->arena, policy);
    return survey_take(survey, &self->drafter->site, self->drafter->cache, rules,
                       rules_fingerprint(self->arena, policy));
}

sb_error drafter_merge(const sb_call *call)
{
    const sb_merge_draft *request = call->request;
    const sb_drafter *drafter = call->role;
    sb_parsed_policy policy;
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(site_check_workspace(&drafter->site));
    SB_TRY(policy_parse(call->arena, &drafter->site, &request->policy, &policy));
    SB_TRY(revise_begin(call, request->draft, request->revision, &draft));
    __attribute__((cleanup(merger_release)))
    merger self = {call->arena, drafter, &draft, draft_files_of(draft.dir, drafter->site.workspace)};
    SB_TRY(survey_by(&self, &draft.header.policy, &self.surveys[0]));
    SB_TRY(survey_by(&self, &policy.stored, &self.surveys[1]));
    for (size_t i = 0; i < draft.changes.count; i++)
        SB_TRY(draft_damaged(&draft, merge_change(&self, &draft.changes.items[i], i)));
    if (self.altered.count) {
        changes_sort(self.altered);
        SB_TRY(draft_flush_baselines(draft.dir));
        SB_TRY(os_flush(draft.dir));
    }
    SB_TRY(revise_end(call, &draft, checkpoint_next(call->arena, &draft, CAUSE_MERGE), self.altered));
    SB_EACH(item, self.items)
        SB_TRY(SB_SEND(call->peer, item));
    return SB_OK;
}
