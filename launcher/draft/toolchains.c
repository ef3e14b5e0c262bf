#include "launcher/draft/toolchains.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "launcher/draft/layer.h"

#include <string.h>

// A PATH entry below the first of these needs the others. All are relative to the home directory.
static const char *const managers[][6] = {
    {".nvm", ".nvm/versions"},
    {".pyenv", ".pyenv"},
    {".rbenv", ".rbenv"},
    {".asdf", ".asdf", ".tool-versions"},
    {".volta", ".volta"},
    {".bun/bin", ".bun/install/global"},
    {".yarn/bin", ".config/yarn/global"},
    {".sdkman", ".sdkman/candidates"},
    {".cargo/bin", ".rustup"},
    {".npm-global", ".npm-global/lib"},
    {".local/share/mise", ".local/share/mise", ".tool-versions"},
    {".local/share/fnm", ".local/share/fnm"},
    {".local/bin", ".local/lib", ".local/share/uv/python", ".local/share/uv/tools", ".local/share/pipx/venvs",
     ".local/pipx/venvs"},
};

// The parent of a `bin` that has one of these is an installation, and not some other project.
static const char *const prefix_marks[] = {
    "pyvenv.cfg", "conda-meta", "lib/node_modules", "pkg/tool", "lib/jvm.cfg", "lib/rustlib", "Cellar"};

static const char *const caches[][2] = {
    {"node", ".npm/_cacache"},   {"node", ".local/share/pnpm/store"},
    {"python", ".cache/pip"},    {"python", ".cache/uv"},
    {"rust", ".cargo/registry"}, {"rust", ".cargo/git"},
    {"go", ".cache/go-build"},   {"go", "go/pkg/mod"},
    {"java", ".m2/repository"},
};

// A runtime is known by a program of its own name, or by one of these.
static const char *const programs[][2] = {
    {"python", "python3"}, {"python", "uv"}, {"python", "pyenv"}, {"rust", "cargo"}};

typedef struct {
    sb_arena *arena;
    const sb_site *site;
    const sb_parsed_policy *policy;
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

static void add(const search *self, sb_texts *list, const char *path)
{
    if (!exists(self, path) || is_too_wide(self, site_resolve(self->arena, path)))
        return;
    SB_EACH(known, *list)
        if (path_below(*known, path))
            return;
    SB_PUSH(self->arena, list, path);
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

static void add_path_entry(const search *self, const char *entry, sb_texts *toolchains)
{
    const char *home = self->site->home, *in_home = path_below(home, entry),
               *parent = path_parent(self->arena, entry);
    if (path_below(self->site->workspace_path, entry) || (!in_home && layer_shows_system_path(entry)) ||
        !is_wanted(self, entry))
        return;
    for (size_t i = 0; in_home && i < SB_COUNT(managers); i++)
        for (size_t j = 1; path_below(managers[i][0], in_home) && j < SB_COUNT(managers[i]) && managers[i][j];
             j++)
            add(self, toolchains, path_join(self->arena, home, managers[i][j]));
    // ~/.local is a prefix by convention, and holds every program's data too.
    bool may_be_prefix = text_equal(path_name(entry), "bin") && !text_equal(path_name(parent), ".local");
    for (size_t i = 0; may_be_prefix && i < SB_COUNT(prefix_marks); i++)
        if (exists(self, path_join(self->arena, parent, prefix_marks[i])))
            add(self, toolchains, parent);
    if (text_equal(path_name(entry), ".bin") && text_equal(path_name(parent), "node_modules"))
        add(self, toolchains, parent);
    add(self, toolchains, entry);
}

void toolchains_find(sb_arena *arena, const sb_site *site, const sb_parsed_policy *policy, sb_view_plan *plan)
{
    search self = {arena, site, policy};
    const char *path = "";
    SB_EACH(variable, plan->environment)
        path = text_starts_with(*variable, "PATH=") ? *variable + strlen("PATH=") : path;
    for (size_t size; *path; path += size + (path[size] == ':')) {
        size = strcspn(path, ":");
        if (*path == '/')
            add_path_entry(&self, path_tidy(arena, arena_copy(arena, path, size)), &plan->toolchains);
    }
    for (size_t i = 0; i < SB_COUNT(caches); i++)
        if (!policy->narrows_runtimes || texts_include(policy->runtimes, caches[i][0]))
            add(&self, &plan->caches, path_join(arena, site->home, caches[i][1]));
}
