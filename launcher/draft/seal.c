#include "launcher/draft/seal.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/git/stand_in.h"
#include "common/paths/path.h"
#include "launcher/draft/compare.h"
#include "launcher/draft/git/hooks.h"
#include "launcher/draft/git/sealing.h"
#include "launcher/draft/git/second_root.h"
#include "launcher/draft/ignore.h"
#include "launcher/draft/limits.h"
#include "launcher/draft/links.h"
#include "launcher/draft/named/earlier.h"
#include "launcher/draft/named/named.h"

#include <inttypes.h>
#include <string.h>

bool seal_holds_link(const sb_site *site, const open_run *run, const sb_change *change)
{
    if (change->after.kind != OS_SYMLINK)
        return false;
    SB_SCOPED_ARENA arena = {0};
    link_view view = {site, run->draft.changes, &run->draft.header.policy, run->earlier};
    link_end end = link_follow(&arena, &view, change->path);
    if (end.escapes || !end.inside || !*end.inside)
        return end.escapes;
    survey_dir *dir;
    const listed_entry *entry = survey_locate(&run->survey, end.inside, &dir);
    return survey_hides(dir, entry) ||
           rules_judge(&run->rules, end.inside, !entry || entry->kind == OS_DIRECTORY) & RULE_HIDDEN;
}

// A new link on the way to a target changes what the name leads to as well.
rule_verdict seal_verdict_of_links(const open_run *run, const sb_change *change)
{
    rule_verdict verdict = 0;
    SB_EACH(target, run->survey.targets)
        if (path_below(target->path, change->path) ||
            (change->after.kind == OS_SYMLINK && path_below(change->path, target->path)))
            verdict |= target->verdict;
    return verdict;
}

static bool will_exist(const sb_survey *survey, change_list changes, change_list earlier, sb_arena *arena,
                       const char *directory, const char *name)
{
    survey_dir *dir;
    const char *path = path_join(arena, directory, name);
    const sb_change *change = earlier_beneath(changes, earlier, path);
    return change ? change->after.kind != OS_ABSENT : survey_locate(survey, path, &dir) != NULL;
}

// Git takes any directory with a HEAD and objects for a repository, whatever its name, and obeys its
// configuration when someone runs git there.
bool seal_arms_bare_repository(const sb_survey *survey, change_list changes, change_list earlier,
                               const sb_change *change)
{
    const char *name = path_name(change->path);
    bool completes =
        change->before.kind == OS_ABSENT && (text_equal(name, "HEAD") || text_equal(name, "objects"));
    bool configures =
        text_equal(name, "config") || text_equal(name, "commondir") || text_equal(name, "hooks");
    if (!completes && !configures && !strstr(change->path, "hooks/"))
        return false;
    SB_SCOPED_ARENA arena = {0};
    const char *directory = path_parent(&arena, change->path);
    if (!completes && !configures && !text_equal(path_name(directory), "hooks"))
        return false;
    directory = completes || configures ? directory : path_parent(&arena, directory);
    return will_exist(survey, changes, earlier, &arena, directory, "HEAD") &&
           (will_exist(survey, changes, earlier, &arena, directory, "objects") ||
            will_exist(survey, changes, earlier, &arena, directory, "commondir"));
}

static void judge(const sb_site *site, open_run *run)
{
    sb_draft *draft = &run->draft;
    hook_search hooks = {&run->survey.arena, site, &run->survey};
    SB_EACH(change, draft->changes)
        hooks_search_above(&hooks, change->path);
    SB_EACH(path, hooks.found)
        SB_PUSH(&run->survey.arena, &run->survey.targets, (rule_target){*path, RULE_HELD});
    SCOPED_CURSOR workspace = cursor_at(site->workspace);
    SCOPED_JUDGE judge = {.rules = &run->rules};
    SB_EACH(change, draft->changes) {
        rule_verdict verdict = rules_judge_change(&judge, change) | seal_verdict_of_links(run, change);
        change->hidden |=
            verdict & RULE_BARRED || (change->stand_in && !git_stand_in_holds(&workspace, change));
        change->denied |= verdict & RULE_DENIED || git_change_cuts_root(site, change);
        verdict &= change->stand_in ? (rule_verdict)~RULE_SECRET : 0xff;
        change->held = (change->held && verdict & RULE_SUSPECT) || verdict & (RULE_HELD | RULE_SECRET) ||
                       (!(verdict & RULE_IN_GIT) && !change->stand_in &&
                        seal_arms_bare_repository(&run->survey, draft->changes, run->earlier, change)) ||
                       git_change_is_held(run, change) || seal_holds_link(site, run, change);
        draft->header.info.held += change->held;
        draft->header.info.deletions += change->after.kind == OS_ABSENT;
    }
    draft->header.info.changes = draft->changes.count;
}

static void note(open_run *run, seal_tally tally, const char *what)
{
    if (!tally.count)
        return;
    const char *others =
        tally.count > 1 ? arena_format(&run->arena, " and %" PRIu64 " more", tally.count - 1) : "";
    SB_PUSH(&run->arena, &run->draft.header.info.notes,
            arena_format(&run->arena, "%s: %.1024s%s", what, tally.first, others));
}

sb_error seal(const sb_site *site, open_run *run)
{
    seal_remarks remarks = {0};
    if (run->guard.verdict.code && text_equal(run->guard.verdict.code, "limit"))
        return limits_refuse(&run->guard.verdict);
    SB_TRY(second_root_gather(site, run));
    SB_TRY(compare_trees(site, run, &remarks));
    git_prune_changes(site, run, &remarks);
    note(run, remarks.special, "skipped a socket, FIFO or device");
    note(run, remarks.reserved, "skipped a reserved name");
    note(run, remarks.git_objects, "kept what the run removed from git's object store, which only grows");
    note(run, remarks.git_locks, "skipped a lock that git left behind");
    note(run, remarks.git_worktrees, "kept a worktree that git pruned because the run could not see it");
    note(run, (seal_tally){run->git_file_skipped, GIT_DIR},
         "skipped a change to the file that leads to the repository");
    if (run->draft.header.info.exit_code && site->git_root.refusal)
        SB_PUSH(&run->arena, &run->draft.header.info.notes, site->git_root.refusal);
    note(run, remarks.privileged, "dropped a setuid or setgid bit");
    note(run, (seal_tally){remarks.root_mode, site->workspace_path},
         "skipped a change to the workspace's own mode");
    // Only where it may be the reason: such a directory is usually there for good.
    if (run->draft.header.info.exit_code && run->survey.unreadable.count)
        note(run, (seal_tally){run->survey.unreadable.count, run->survey.unreadable.items[0]},
             "hid a directory that cannot be searched for secrets");
    if (!run->draft.changes.count)
        return SB_OK;
    const char *own = site->git_root.path ? site->git_root.own : GIT_DIR;
    if (run->would_sign && change_find(run->draft.changes, path_join(&run->arena, own, "COMMIT_EDITMSG")))
        SB_PUSH(&run->arena, &run->draft.header.info.notes, "git commits made in this run are not signed");
    judge(site, run);
    SB_TRY(ignore_mark(site->workspace, run, run->draft.changes));
    return named_rejudge(site, run);
}
