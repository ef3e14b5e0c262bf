#include "launcher/draft/toolchains.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "launcher/draft/environment.h"
#include "launcher/draft/layer.h"
#include "launcher/installations.h"

#include <string.h>

// A place that is `usual`, relative to the home directory, unless a variable moves it to `below` its value.
typedef struct {
    const char *usual;
    const char *variable;
    const char *below;
} place;

#define RUSTUP ".rustup", "RUSTUP_HOME", ""

// A PATH entry below the first needs the second.
static const place managers[][2] = {
    {{".nvm", "NVM_DIR", ""}, {".nvm/versions", "NVM_DIR", "versions"}},
    {{".pyenv", "PYENV_ROOT", ""}, {".pyenv", "PYENV_ROOT", ""}},
    {{".rbenv", "RBENV_ROOT", ""}, {".rbenv", "RBENV_ROOT", ""}},
    {{".asdf", "ASDF_DATA_DIR", ""}, {".asdf", "ASDF_DATA_DIR", ""}},
    {{".asdf", "ASDF_DATA_DIR", ""}, {".tool-versions"}},
    {{".volta", "VOLTA_HOME", ""}, {".volta", "VOLTA_HOME", ""}},
    {{".bun/bin", "BUN_INSTALL", "bin"}, {".bun/install/global", "BUN_INSTALL", "install/global"}},
    {{".yarn/bin"}, {".config/yarn/global"}},
    {{".sdkman", "SDKMAN_DIR", ""}, {".sdkman/candidates", "SDKMAN_DIR", "candidates"}},
    {{".cargo/bin", "CARGO_HOME", "bin"}, {RUSTUP}},
    {{".npm-global"}, {".npm-global/lib"}},
    {{".local/share/mise", "MISE_DATA_DIR", ""}, {".local/share/mise", "MISE_DATA_DIR", ""}},
    {{".local/share/mise", "MISE_DATA_DIR", ""}, {".tool-versions"}},
    {{".local/share/fnm", "FNM_DIR", ""}, {".local/share/fnm", "FNM_DIR", ""}},
    {{".local/bin"}, {".local/lib"}},
    {{".local/bin"}, {".local/share/uv/python", "UV_PYTHON_INSTALL_DIR", ""}},
    {{".local/bin"}, {".local/share/uv/tools", "UV_TOOL_DIR", ""}},
    {{".local/bin"}, {".local/share/pipx/venvs", "PIPX_HOME", "venvs"}},
    {{".local/bin"}, {".local/pipx/venvs"}},
};

// `inside` is the variable that names it to the tool, where the one that moves it is every program's.
static const struct {
    const char *runtime;
    place place;
    const char *inside;
} caches[] = {
    {"node", {".npm/_cacache", "npm_config_cache", "_cacache"}},
    {"node", {NULL, "NPM_CONFIG_CACHE", "_cacache"}},
    {"node", {".local/share/pnpm/store", "PNPM_HOME", "store"}},
    {"python", {".cache/pip", "PIP_CACHE_DIR", ""}},
    {"python", {NULL, "XDG_CACHE_HOME", "pip"}, "PIP_CACHE_DIR"},
    {"python", {".cache/uv", "UV_CACHE_DIR", ""}},
    {"python", {NULL, "XDG_CACHE_HOME", "uv"}, "UV_CACHE_DIR"},
    {"rust", {".cargo/registry", "CARGO_HOME", "registry"}},
    {"rust", {".cargo/git", "CARGO_HOME", "git"}},
    {"go", {".cache/go-build", "GOCACHE", ""}},
    {"go", {NULL, "XDG_CACHE_HOME", "go-build"}, "GOCACHE"},
    {"go", {"go/pkg/mod", "GOPATH", "pkg/mod"}},
    {"go", {NULL, "GOMODCACHE", ""}},
    {"java", {".m2/repository"}},
};

// CARGO_HOME may be in a system directory, which every run can read.
static const place credentials[] = {{NULL, "CARGO_HOME", "credentials"},
                                    {NULL, "CARGO_HOME", "credentials.toml"}};

// A runtime is known by a program of its own name, or by one of these.
static const char *const programs[][2] = {
    {"python", "python3"}, {"python", "uv"}, {"python", "pyenv"}, {"rust", "cargo"}};

typedef struct {
    sb_arena *arena;
    const sb_site *site;
    const sb_parsed_policy *policy;
    sb_texts caller;
    sb_view_plan *plan;
    const char *moved[SB_COUNT(managers)]; // where the PATH entries of each are, if not as usual
} search;

static bool exists(const search *self, const char *path)
{
    os_status status;
    return !os_status_at(self->site->workspace, path, &status) && status.kind != OS_ABSENT;
}

// A directory above the home or the workspace would show far more than tools.
static bool is_too_wide(const search *self, const char *real)
{
    static const char *const kernel_trees[] = {"/proc", "/sys", "/dev", "/run"};
    for (size_t i = 0; i < SB_COUNT(kernel_trees); i++)
        if (path_below(kernel_trees[i], real) && !path_below("/dev/shm", real))
            return true;
    SB_EACH(hidden, self->policy->stored.host_hidden)
        if (path_below(site_resolve(self->arena, *hidden), real))
            return true;
    return path_below(real, site_resolve(self->arena, self->site->home)) ||
           path_below(real, self->site->workspace_path) || path_below(real, "/tmp") ||
           path_below(real, "/var/tmp") || path_below(real, "/dev/shm");
}

static bool is_system(const search *self, const char *path)
{
    return !path_below(self->site->home, path) && layer_shows_system_path(path);
}

// False if a run does not get it.
static bool add(const search *self, sb_texts *list, const char *path)
{
    if (!path || !exists(self, path) || is_too_wide(self, site_resolve(self->arena, path)))
        return false;
    if (list == &self->plan->toolchains && is_system(self, path))
        return true;
    SB_EACH(known, *list)
        if (path_below(*known, path))
            return true;
    SB_PUSH(self->arena, list, path);
    return true;
}

static const char *value_of(const search *self, const char *variable)
{
    const char *value = variable ? environment_value(self->plan->environment, variable) : NULL;
    value = value || !variable ? value : environment_value(self->caller, variable);
    return value && *value == '/' ? value : NULL;
}

static const char *usual_path(const search *self, const place *known)
{
    return known->usual ? path_join(self->arena, self->site->home, known->usual) : NULL;
}

// GOPATH is a list, and its first entry has the cache.
static const char *moved_path(const search *self, const place *known)
{
    const char *value = value_of(self, known->variable);
    if (value && text_equal(known->variable, "GOPATH"))
        value = arena_copy(self->arena, value, strcspn(value, ":"));
    return value ? path_tidy(self->arena, path_join(self->arena, value, known->below)) : NULL;
}

static void offer(const search *self, const char *variable, const char *value)
{
    if (!environment_value(self->plan->environment, variable))
        SB_PUSH(self->arena, &self->plan->environment, arena_format(self->arena, "%s=%s", variable, value));
}

// A variable is passed on only with its place: a tool does better with its default than with nothing.
static void add_place(const search *self, sb_texts *list, const place *known, const char *inside)
{
    const char *moved = moved_path(self, known);
    if (!moved)
        add(self, list, usual_path(self, known));
    else if (add(self, list, moved) || path_below(self->site->workspace_path, moved))
        offer(self, inside ? inside : known->variable, inside ? moved : value_of(self, known->variable));
}

static bool is_wanted(const search *self, const char *entry)
{
    SB_EACH(runtime, self->policy->runtimes) {
        if (exists(self, path_join(self->arena, entry, *runtime)))
            return true;
        for (size_t i = 0; i < SB_COUNT(programs); i++)
            if (text_equal(programs[i][0], *runtime) &&
                exists(self, path_join(self->arena, entry, programs[i][1])))
                return true;
    }
    return !self->policy->narrows_runtimes;
}

static void add_path_entry(const search *self, const char *entry)
{
    sb_texts *toolchains = &self->plan->toolchains;
    const char *in_home = path_below(self->site->home, entry);
    if (path_below(self->site->workspace_path, entry) || !is_wanted(self, entry))
        return;
    for (size_t i = 0; i < SB_COUNT(managers); i++)
        if ((in_home && path_below(managers[i][0].usual, in_home)) ||
            (self->moved[i] && path_below(self->moved[i], entry)))
            add_place(self, toolchains, &managers[i][1], NULL);
    if (is_system(self, entry)) {
        // A distribution's rustup keeps its toolchains in the home all the same.
        if (exists(self, path_join(self->arena, entry, "rustup")))
            add_place(self, toolchains, &(place){RUSTUP}, NULL);
        return;
    }
    add(self, toolchains, installation_of(self->arena, entry));
    add(self, toolchains, entry);
}

void toolchains_find(sb_arena *arena, const sb_site *site, const sb_parsed_policy *policy,
                     sb_texts caller_environment, sb_view_plan *plan)
{
    search self = {arena, site, policy, caller_environment, plan};
    for (size_t i = 0; i < SB_COUNT(managers); i++)
        self.moved[i] = moved_path(&self, &managers[i][0]);
    const char *path = environment_value(plan->environment, "PATH");
    for (size_t size; path && *path; path += size + (path[size] == ':')) {
        size = strcspn(path, ":");
        if (*path == '/')
            add_path_entry(&self, path_tidy(arena, arena_copy(arena, path, size)));
    }
    for (size_t i = 0; i < SB_COUNT(caches); i++)
        if (!policy->narrows_runtimes || texts_include(policy->runtimes, caches[i].runtime))
            add_place(&self, &plan->caches, &caches[i].place, caches[i].inside);
    plan->host_hidden.capacity = plan->host_hidden.count; // its items are still the policy's
    for (size_t i = 0; i < SB_COUNT(credentials); i++)
        if (moved_path(&self, &credentials[i]))
            SB_PUSH(arena, &plan->host_hidden, moved_path(&self, &credentials[i]));
}
