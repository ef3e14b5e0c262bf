#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/checkpoints.h"
#include "common/store/draft_files.h"
#include "launcher/draft/named/named.h"
#include "launcher/draft/seal.h"

typedef struct {
    const open_run *run;
    rule_judge by_old, by_new;
    parent_cursor content;
} rechecker;

// A withheld file is not at its path, and stays withheld for as long as its name is suspect.
static bool holds_secret(rechecker *self, const sb_change *change)
{
    os_dir parent;
    return change->after.kind == OS_FILE &&
           (change->withheld || cursor_parent(&self->content, change->path, &parent) ||
            rules_find_secret(parent, path_name(change->path)));
}

// What a run wrote under a name that was hidden from it then is its own, and no secret.
static bool must_withhold(rechecker *self, const sb_change *change, rule_verdict old, rule_verdict new)
{
    survey_dir *dir;
    const listed_entry *entry = survey_locate(&self->run->survey, change->path, &dir);
    rule_verdict newly = change->withheld ? new : new &(rule_verdict)~old;
    return newly & RULE_HIDDEN || (newly & RULE_SUSPECT && holds_secret(self, change)) ||
           (change->before.kind != OS_ABSENT && !change->stand_in && survey_hides(dir, entry));
}

static change_list list_altered(const sb_site *site, rechecker *self, named_draft *named)
{
    change_list altered = {0};
    SB_EACH(current, named->draft.changes) {
        rule_verdict old = rules_judge_change(&self->by_old, current);
        rule_verdict new =
            rules_judge_change(&self->by_new, current) | seal_verdict_of_links(self->run, current);
        sb_change change = *current;
        change.withheld = must_withhold(self, current, old, new);
        // The marks of an earlier policy stay: the change was made under it.
        change.denied |= (new &RULE_DENIED) != 0;
        change.held |= new &RULE_HELD || seal_holds_link(site, self->run, current);
        if (change.withheld != current->withheld || change.denied != current->denied ||
            change.held != current->held)
            SB_PUSH(&named->arena, &altered, change);
    }
    return altered;
}

static void say_what_is_withheld(open_run *run)
{
    const sb_change *first = NULL;
    size_t count = 0;
    SB_EACH(change, run->named->draft.changes) {
        first = !first && change->withheld ? change : first;
        count += change->withheld;
    }
    if (first)
        SB_PUSH(&run->arena, &run->draft.header.info.notes,
                arena_format(&run->arena,
                             "the new policy hides %zu of the draft's changes from its runs: %.1024s%s",
                             count, first->path, count > 1 ? " and others" : ""));
}

sb_error named_recheck(const sb_site *site, open_run *run)
{
    SB_SCOPED_ARENA arena = {0};
    named_draft *named = run->named;
    const sb_policy *old = &named->draft.header.policy;
    SB_SCOPED_BUFFER old_bytes = {0}, new_bytes = {0};
    message_encode(&old_bytes, SB_MESSAGE(old));
    message_encode(&new_bytes, SB_MESSAGE(&run->draft.header.policy));
    if (bytes_equal(buffer_bytes(&old_bytes), buffer_bytes(&new_bytes)))
        return SB_OK;
    SB_TRY(draft_damaged(&named->draft, named_follow(site, named, named->mountable)));
    sb_rules old_rules = rules_build(&arena, old);
    rechecker self = {run, {&old_rules}, {&run->rules}, cursor_at(named->content)};
    run->earlier = named->draft.changes;
    change_list altered = list_altered(site, &self, named);
    judge_release(&self.by_old);
    judge_release(&self.by_new);
    cursor_release(&self.content);
    if (!altered.count)
        return SB_OK;
    sb_draft_header header = checkpoint_next(&named->arena, &named->draft, CAUSE_POLICY);
    SB_TRY(message_decode_into(&named->arena, buffer_bytes(&new_bytes), policy_schema, &header.policy));
    SB_TRY(checkpoint_add(&named->arena, &named->draft, header, altered));
    say_what_is_withheld(run);
    return SB_OK;
}
