// Whether a run can read a host path. As in the view, the innermost place that holds it decides, and
// at the same depth exposing beats hiding.
#include "launcher/draft/explain.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "launcher/draft/system_places.h"

#include <string.h>

typedef struct {
    const explainer *self;
    const char *path;
    sb_explanation *answer;
} question;

static void consider(const question *asked, const char *place, unsigned verdict, const char *rule,
                     const char *what)
{
    sb_explanation *answer = asked->answer;
    sb_arena *arena = asked->self->arena;
    const char *real = place ? site_resolve(arena, place) : NULL;
    // The name under which a place is exposed leads to it, even if that is a link.
    if (real && verdict == VERDICT_VISIBLE && strcmp(place, asked->path) == 0)
        real = place;
    const char *rest = real ? path_below(real, asked->path) : NULL;
    if (!rest || strlen(real) < strlen(answer->source))
        return;
    answer->verdict = verdict;
    answer->rule = rule;
    answer->source = real;
    answer->reason = *rest ? arena_format(arena, "it is in %.1024s, which is %s", real, what)
                           : arena_format(arena, "it is %s", what);
}

static void consider_all(const question *asked, sb_texts places, unsigned verdict, const char *rule,
                         const char *what)
{
    SB_EACH(place, places)
        consider(asked, *place, verdict, rule, what);
}

static void consider_system(const question *asked)
{
    system_places places = system_places_of(asked->self->arena, asked->path);
    consider(asked, places.shared, VERDICT_VISIBLE, "system", "a part of the system that every run has");
    consider(asked, places.own, VERDICT_HIDDEN, "private", "replaced by one of the run's own");
    consider(asked, places.credential, VERDICT_HIDDEN, "credential",
             "kept from other users, and so counts as a credential");
}

// The launcher masks secrets that lie directly in a toolchain. Their content is not ours to read.
static void consider_beside(const question *asked, const char *toolchain)
{
    sb_arena *arena = asked->self->arena;
    const char *real = site_resolve(arena, toolchain), *rest = path_below(real, asked->path);
    if (!rest || !*rest)
        return;
    const char *name = arena_copy(arena, rest, strcspn(rest, "/")), *place = path_join(arena, real, name);
    sb_rules built_in = rules_build(arena, &(sb_policy){0});
    rule_verdict verdict =
        rules_step(&built_in, 0, name, strchr(rest, '/') || asked->answer->kind == OS_DIRECTORY);
    if (verdict & RULE_SECRET)
        consider(asked, place, VERDICT_HIDDEN, "built-in", "named like a secret, in a toolchain");
    else if (verdict & RULE_SUSPECT)
        consider(asked, place, VERDICT_VISIBLE, "content",
                 "in a toolchain, but hidden if it holds a private key or a token");
}

void explain_outside(const explainer *self, const char *path, sb_explanation *answer)
{
    question asked = {self, path, answer};
    const sb_policy *policy = &self->policy.stored;
    answer->verdict = VERDICT_HIDDEN;
    answer->rule = "outside";
    answer->source = "";
    answer->reason = "it is outside the workspace, and nothing exposes it";
    consider_system(&asked);
    consider(&asked, self->site->home, VERDICT_HIDDEN, "home", "the home directory; a run has a private one");
    consider(&asked, self->site->state_path, VERDICT_HIDDEN, "state-root",
             "the state root, and never exposed");
    if (path_below(self->site->state_path, path))
        return;
    consider_all(&asked, policy->host_hidden, VERDICT_HIDDEN, "filesystem.denyRead",
                 "hidden by the policy's filesystem.denyRead");
    consider_all(&asked, self->plan.host_hidden, VERDICT_HIDDEN, "credential",
                 "a package manager's credentials");
    consider_all(&asked, self->plan.toolchains, VERDICT_VISIBLE, "toolchain",
                 "a toolchain that PATH leads to");
    SB_EACH(toolchain, self->plan.toolchains)
        consider_beside(&asked, *toolchain);
    consider_all(&asked, self->plan.caches, VERDICT_VISIBLE, "cache", "a package cache");
    consider_all(&asked, self->policy.devices, VERDICT_VISIBLE, "devices", "one of the policy's devices");
    consider_all(&asked, policy->host_exposed, VERDICT_VISIBLE, "filesystem.allowRead",
                 "exposed by the policy's filesystem.allowRead");
}

void explain_linked_program(const explainer *self, sb_explanation *answer)
{
    os_status status;
    bool only_absent = text_equal(answer->rule, "outside") || text_equal(answer->rule, "home") ||
                       text_equal(answer->rule, "private");
    if (only_absent && !os_status_at(self->site->workspace, answer->path, &status) &&
        status.kind == OS_FILE && status.mode & 0111)
        consider(&(question){self, answer->path, answer}, answer->path, VERDICT_VISIBLE, "toolchain",
                 "a program that PATH leads to");
}
