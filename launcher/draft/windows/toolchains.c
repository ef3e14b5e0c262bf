// On Windows a toolchain's access list has to change, so only the installations that we know are taken.
#include "launcher/draft/toolchains.h"

#include "common/base/text.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "launcher/windows/environment.h"

#include <string.h>

typedef struct {
    sb_arena *arena;
    const sb_site *site;
    const sb_parsed_policy *policy;
    sb_texts *found;
} search;

// The Microsoft Store's python.exe is a link, and so no file.
static bool has_file(const search *self, const char *directory, const char *name)
{
    os_status status;
    return !os_status_at(OS_NONE, path_join(self->arena, directory, name), &status) && status.kind == OS_FILE;
}

static bool is_too_wide(const search *self, const char *real)
{
    SB_EACH(hidden, self->policy->stored.host_hidden)
        if (path_below(site_resolve(self->arena, *hidden), real))
            return true;
    return path_is_root(real) || path_below(real, site_resolve(self->arena, self->site->home)) ||
           path_below(real, self->site->workspace_path);
}

static void add(const search *self, const char *runtime, const char *real)
{
    if ((self->policy->narrows_runtimes && !texts_include(self->policy->runtimes, runtime)) ||
        path_below(self->site->workspace_path, real) || is_too_wide(self, real))
        return;
    SB_EACH(known, *self->found)
        if (path_below(*known, real))
            return;
    SB_PUSH(self->arena, self->found, real);
}

static bool is_python(const search *self, const char *directory)
{
    return has_file(self, directory, "python.exe") &&
           (has_file(self, directory, "Lib/os.py") || has_file(self, directory, "python3.dll"));
}

// The file may be the workspace's, so what it names has to prove itself a Python.
static void add_base_of(const search *self, const char *environment)
{
    static const char key[] = "home = ";
    SB_SCOPED_BUFFER settings = {0};
    if (os_slurp(path_join(self->arena, environment, "pyvenv.cfg"), 64 * SB_KIB, &settings))
        return;
    const char *line = (const char *)text_without_bom(bytes_of(buffer_text(&settings))).data, *base;
    for (size_t size; *line; line += size + (line[size] != 0)) {
        size = strcspn(line, "\r\n");
        if (!text_starts_with(line, key))
            continue;
        const char *value = arena_copy(self->arena, line + strlen(key), size - strlen(key));
        if ((base = environment_local_path(self->arena, value)) && is_python(self, base))
            add(self, "python", base);
    }
}

static void add_path_entry(const search *self, const char *entry)
{
    const char *parent = path_parent(self->arena, entry);
    os_status packages = {0};
    sb_ignore(os_status_at(OS_NONE, path_join(self->arena, entry, "node_modules"), &packages));
    bool is_npm_prefix = text_equal(path_name(entry), "npm") && packages.kind == OS_DIRECTORY;
    if (has_file(self, entry, "node.exe") || is_npm_prefix)
        add(self, "node", entry);
    if (is_python(self, entry))
        add(self, "python", entry);
    if (has_file(self, entry, "python.exe") && has_file(self, parent, "pyvenv.cfg")) {
        add(self, "python", parent);
        add_base_of(self, parent);
    }
    if (has_file(self, entry, "git.exe") && has_file(self, parent, "mingw64/bin/git.exe"))
        add(self, "git", parent);
}

void toolchains_find(sb_arena *arena, const sb_site *site, const sb_parsed_policy *policy,
                     sb_texts caller_environment, sb_view_plan *plan)
{
    (void)caller_environment;
    search self = {arena, site, policy, &plan->toolchains};
    sb_texts entries = environment_split(arena, environment_find(plan->environment, "Path"));
    SB_EACH(entry, entries) {
        const char *real = environment_local_path(arena, *entry);
        if (real)
            add_path_entry(&self, real);
    }
}
