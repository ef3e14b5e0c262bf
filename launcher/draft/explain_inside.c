// Traces the verdict on a workspace path back to its rule.
#include "launcher/draft/explain.h"

#include "common/base/text.h"
#include "common/os/names.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/git/hooks.h"
#include "launcher/draft/git/stand_ins.h"
#include "launcher/draft/links.h"
#include "launcher/draft/seal.h"
#include "launcher/draft/secrets.h"

#include <string.h>

typedef struct {
    const explainer *self;
    const char *path;
    bool is_directory;
    sb_explanation *answer;
} question;

// The path itself, or the outermost directory above it, at which the rules first give this verdict.
static const char *origin_of(const question *asked, rule_verdict wanted, bool *is_directory)
{
    rule_verdict verdict = 0;
    for (size_t size = 0;; size++) {
        size += strcspn(asked->path + size, "/");
        const char *part = arena_copy(asked->self->arena, asked->path, size);
        *is_directory = asked->path[size] || asked->is_directory;
        verdict = rules_step(&asked->self->rules, verdict, part, *is_directory);
        if (verdict & wanted || !asked->path[size])
            return part;
    }
}

static const char *subject(const question *asked, const char *source)
{
    return text_equal(source, asked->path) ? "it" : arena_format(asked->self->arena, "%.1024s", source);
}

static void say(const question *asked, const char *rule, const char *source, const char *predicate)
{
    asked->answer->rule = rule;
    asked->answer->source = source;
    asked->answer->reason = arena_format(asked->self->arena, "%s %s", subject(asked, source), predicate);
}

// False if the verdict does not come from a pattern in this list.
static bool blame_pattern(const question *asked, rule_verdict verdict, const pattern_list *list,
                          const char *rule)
{
    sb_arena *arena = asked->self->arena;
    bool is_directory;
    const char *source = origin_of(asked, verdict, &is_directory);
    const char *pattern = asked->answer->pattern =
        patterns_find(list, os_fold_case(arena, source), is_directory);
    if (!pattern)
        return false;
    say(asked, rule, source,
        text_equal(rule, "built-in") ? arena_format(arena, "matches the built-in pattern %s", pattern)
                                     : arena_format(arena, "matches %s in the policy's %s", pattern, rule));
    return true;
}

static bool blame_reserved_name(const question *asked)
{
    bool is_directory;
    const char *source = origin_of(asked, RULE_BARRED, &is_directory);
    if (!path_name_is_reserved(path_name(source)))
        return false;
    const char *flaw = path_flaw(path_name(source));
    say(asked, "reserved", source,
        arena_format(asked->self->arena, "has a name that %s",
                     flaw ? flaw : "starts with " PATH_RESERVED_PREFIX ", which is reserved"));
    return true;
}

static bool blame_hiding_name(const question *asked)
{
    const sb_rules *rules = &asked->self->rules;
    rule_verdict verdict = rules_judge(rules, asked->path, asked->is_directory);
    if (verdict & RULE_BARRED)
        return blame_reserved_name(asked) ||
               blame_pattern(asked, RULE_BARRED, &rules->barred, "filesystem.denyRead");
    return verdict & RULE_SECRET && blame_pattern(asked, RULE_SECRET, &rules->secret, "built-in");
}

static const char *path_of(sb_arena *arena, const survey_dir *dir, const listed_entry *entry)
{
    return path_join(arena, secrets_path_of(arena, dir), listing_name(dir->listing, entry));
}

// A link with this verdict that ends at the path or passes through it.
static const char *find_link(const explainer *self, const char *path, rule_verdict verdict)
{
    SB_EACH(dir, self->survey.dirs) {
        const sb_listing *listing = (*dir)->listing;
        for (const listed_entry *entry = listing->entries; entry < listing->entries + listing->count;
             entry++) {
            if (entry->kind != OS_SYMLINK || !(entry->verdict & verdict))
                continue;
            const char *link = path_of(self->arena, *dir, entry);
            link_end end = link_follow(self->arena, &(link_view){.site = self->site}, link);
            if (!text_equal(link, path) &&
                ((end.inside && text_equal(end.inside, path)) || texts_include(end.passed, path)))
                return link;
        }
    }
    return NULL;
}

static bool blame_link(const question *asked, const char *target, rule_verdict verdict)
{
    const char *link = find_link(asked->self, target, verdict);
    if (!link)
        return false;
    asked->answer->rule = "link-target";
    asked->answer->source = link;
    asked->answer->reason = arena_format(asked->self->arena, "%s is where the %s link %.1024s leads",
                                         subject(asked, target), verdict_names[asked->answer->verdict], link);
    return true;
}

// Of several, one that a rule is about says most.
static const char *find_other_name(const explainer *self, const listed_entry *file)
{
    const char *found = "a hidden file";
    SB_EACH(dir, self->survey.dirs) {
        const sb_listing *listing = (*dir)->listing;
        for (const listed_entry *entry = listing->entries; entry < listing->entries + listing->count;
             entry++) {
            if (entry == file || entry->inode != file->inode)
                continue;
            found = path_of(self->arena, *dir, entry);
            if (listing_is_notable(entry))
                return found;
        }
    }
    return found;
}

static bool holds_secret(const explainer *self, const char *path)
{
    SCOPED_CURSOR cursor = cursor_at(self->site->workspace);
    os_dir parent;
    return !cursor_parent(&cursor, path, &parent) && rules_find_secret(parent, path_name(path));
}

static void blame_other_name(const question *asked, const listed_entry *entry)
{
    const char *other = find_other_name(asked->self, entry);
    asked->answer->rule = "hard-link";
    asked->answer->source = other;
    asked->answer->reason =
        arena_format(asked->self->arena, "it is another name of %.1024s, which is hidden", other);
}

// The entry is the path's own, or that of the directory or link that hides it.
static void explain_hidden(const question *asked, const survey_dir *dir, const listed_entry *entry)
{
    const explainer *self = asked->self;
    const char *path = path_of(self->arena, dir, entry);
    const survey_dir *child = survey_child(dir, entry);
    question as_directory = {self, asked->path, true, asked->answer};
    if (blame_hiding_name(asked) || (entry->kind == OS_SYMLINK && blame_hiding_name(&as_directory)))
        return;
    if (child && child->listing->unreadable)
        say(asked, "unreadable", path, "is a directory that cannot be searched for secrets");
    else if (listing_is_git_config(entry))
        say(asked, "git-credentials", path, "holds credentials; a run gets a copy without them in its place");
    else if (texts_include(self->survey.included, path) && holds_secret(self, path))
        say(asked, "git-credentials", path, "holds credentials, and a git configuration includes it");
    else if (entry->verdict & RULE_SUSPECT && entry->kind == OS_SYMLINK)
        say(asked, "content", path, "leads to a private key or a token");
    else if (entry->verdict & RULE_SUSPECT && holds_secret(self, path))
        say(asked, "content", path, "holds a private key or a token, or cannot be searched for one");
    else if (survey_find(dir, arena_format(self->arena, "%s.pub", path_name(path))) &&
             holds_secret(self, path))
        say(asked, "content", path, "holds the private key that belongs to the .pub file beside it");
    else if (!blame_link(asked, path, RULE_HIDDEN | RULE_SUSPECT))
        blame_other_name(asked, entry);
}

static bool blame_target(const question *asked, rule_verdict verdict)
{
    SB_EACH(target, asked->self->survey.targets)
        if (target->verdict & verdict && path_below(target->path, asked->path) &&
            blame_link(asked, target->path, verdict))
            return true;
    return false;
}

static bool explain_denied(const question *asked, rule_verdict verdict)
{
    if (verdict & RULE_DENIED)
        return blame_pattern(asked, RULE_DENIED, &asked->self->rules.denied, "filesystem.denyWrite");
    return blame_target(asked, RULE_DENIED);
}

static bool explain_held(const question *asked, rule_verdict verdict)
{
    const explainer *self = asked->self;
    bool is_directory;
    if (verdict & RULE_HELD) {
        if (!blame_pattern(asked, RULE_HELD, &self->rules.held, "built-in"))
            say(asked, "git", origin_of(asked, RULE_HELD, &is_directory), "can make git execute a program");
        return true;
    }
    sb_change change = {asked->path, .before.kind = asked->answer->kind};
    if (!(verdict & RULE_IN_GIT) &&
        seal_arms_bare_repository(&self->survey, (change_list){0}, (change_list){0}, &change)) {
        say(asked, "git", asked->path, "belongs to a bare repository, and can make git execute a program");
        return true;
    }
    SB_EACH(target, self->survey.targets)
        if (text_equal(target->path, asked->path) && texts_include(self->survey.included, asked->path)) {
            say(asked, "git", asked->path,
                "is part of git's configuration, which can make git execute a program");
            return true;
        }
    hook_search hooks = {self->arena, self->site, &self->survey};
    hooks_search_above(&hooks, asked->path);
    SB_EACH(path, hooks.found)
        if (path_below(*path, asked->path)) {
            say(asked, "core.hooksPath", *path, "is where git finds hooks, by its core.hooksPath");
            return true;
        }
    return blame_target(asked, RULE_HELD);
}

static void explain_visible(const question *asked, rule_verdict verdict)
{
    bool is_directory;
    if (verdict & RULE_EXEMPT &&
        blame_pattern(asked, RULE_EXEMPT, &asked->self->rules.exempt, "filesystem.allowRead"))
        return;
    if (verdict & RULE_IN_PACKAGE)
        say(asked, "package", origin_of(asked, RULE_IN_PACKAGE, &is_directory),
            "holds installed packages, which the built-in patterns skip");
    else if (verdict & RULE_SUSPECT)
        say(asked, "content", asked->path, "would be hidden if it held a private key or a token");
    else
        say(asked, "none", asked->path, "falls under no rule");
}

void explain_inside(const explainer *self, const char *path, bool is_directory, sb_explanation *answer)
{
    question asked = {self, *path ? path : ".", is_directory, answer};
    survey_dir *dir = NULL;
    const listed_entry *entry = *path ? survey_locate(&self->survey, path, &dir) : NULL;
    rule_verdict verdict = *path ? rules_judge(&self->rules, path, is_directory) : 0;
    answer->verdict = VERDICT_HIDDEN;
    if (entry && survey_hides(dir, entry)) {
        explain_hidden(&asked, dir, entry);
        if (!listing_is_git_config(entry) && stand_ins_find(&self->survey, path))
            answer->reason = arena_format(self->arena, "%s; git tracks it, so a run gets the version in HEAD",
                                          answer->reason);
        return;
    }
    if (verdict & RULE_HIDDEN && blame_hiding_name(&asked))
        return;
    answer->verdict = VERDICT_DENIED;
    if (explain_denied(&asked, verdict))
        return;
    answer->verdict = VERDICT_HELD;
    if (explain_held(&asked, verdict))
        return;
    answer->verdict = VERDICT_VISIBLE;
    explain_visible(&asked, verdict);
}
