// The request `explain_path`: surveys as a run would, and finds out what the name stands for.
#include "launcher/draft/explain.h"

#include "common/base/text.h"
#include "common/os/names.h"
#include "common/paths/path.h"
#include "launcher/draft/drafter.h"
#include "launcher/draft/environment.h"
#include "launcher/draft/git/second_root.h"
#include "launcher/draft/git/stand_ins.h"
#include "launcher/draft/toolchains.h"

#include <string.h>

static void explainer_release(explainer *self)
{
    survey_release(&self->survey);
}

static SB_RESULT prepare(explainer *self, const sb_drafter *drafter, const sb_explain_path *request)
{
    sb_arena *arena = self->arena;
    const sb_site *site = self->site;
    sb_policy *stored = &self->policy.stored;
    SB_TRY(site_check_workspace(site));
    SB_TRY(policy_parse(arena, site, &request->policy, &self->policy));
    self->rules = rules_build(arena, stored);
    second_root_apply_policy(arena, site, stored, &self->rules);
    self->plan.environment = environment_build(arena, request->caller_environment, self->policy.environment);
    toolchains_find(arena, site, &self->policy, request->caller_environment, &self->plan);
    SB_TRY(survey_take(&self->survey, site, drafter->cache, &self->rules, rules_fingerprint(arena, stored)));
    stand_ins_choose(&self->survey, site, &self->rules);
    return SB_OK;
}

static bool is_hidden_inside(const explainer *self, const char *path)
{
    const char *inside = path_below(self->site->workspace_path, path);
    survey_dir *dir = NULL;
    const listed_entry *entry = inside && *inside ? survey_locate(&self->survey, inside, &dir) : NULL;
    return survey_hides(dir, entry);
}

// Follows the links among the parents, but like a run gets no further than a hidden name.
static const char *locate(const explainer *self, const char *path)
{
    sb_arena *arena = self->arena;
    const char *at = arena_copy(arena, path, os_root_size(path));
    path += strlen(at);
    for (path += strspn(path, "/"); *path && !is_hidden_inside(self, at); path += strspn(path, "/")) {
        size_t size = strcspn(path, "/");
        at = path_tidy(arena, path_join(arena, site_resolve(arena, at), arena_copy(arena, path, size)));
        path += size;
    }
    return path_tidy(arena, path_join(arena, at, path));
}

static sb_explanation explain(const explainer *self, const char *path, bool named_as_directory)
{
    const char *inside = path_below(self->site->workspace_path, path);
    os_status status;
    if (os_status_at(self->site->workspace, path, &status))
        status.kind = OS_ABSENT;
    sb_explanation answer = {.path = !inside   ? path
                                     : *inside ? inside
                                               : ".",
                             .in_workspace = inside != NULL,
                             .kind = status.kind};
    if (inside)
        explain_inside(self, inside,
                       status.kind == OS_ABSENT ? named_as_directory : status.kind == OS_DIRECTORY, &answer);
    else
        explain_outside(self, path, &answer);
    return answer;
}

sb_error drafter_explain(const sb_call *call)
{
    const sb_drafter *drafter = call->role;
    const sb_explain_path *request = call->request;
    if (!path_is_absolute(request->path))
        return error_new(SB_USAGE, "the path to explain has to be absolute");
    __attribute__((cleanup(explainer_release))) explainer self = {call->arena, &drafter->site};
    SB_TRY(prepare(&self, drafter, request));

    const char *path = locate(&self, request->path), *target = site_resolve(call->arena, path);
    // The workspace is the same one under any name.
    if (text_equal(target, self.site->workspace_path) && !path_below(target, path))
        path = target;
    sb_explanation answer = explain(&self, path, !*path_name(request->path));
    SB_TRY(SB_SEND(call->peer, &answer));
    if (answer.verdict == VERDICT_HIDDEN || text_equal(path, target))
        return SB_OK;
    bool on_path =
        text_equal(answer.rule, "toolchain") && text_equal(answer.source, path_parent(call->arena, path));
    answer = explain(&self, target, false);
    if (on_path && !answer.in_workspace)
        explain_linked_program(&self, &answer);
    return SB_SEND(call->peer, &answer);
}
