#include "common/git/includes.h"

#include "common/base/text.h"
#include "common/git/config.h"
#include "common/git/layout.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "common/paths/rules.h"
#include "common/store/content.h"
#include "common/store/tree.h"

#include <string.h>

// Git gives up at the same depth.
enum { DEPTH_MAX = 10, INCLUDES_MAX = 1024 };

typedef struct {
    sb_arena *arena;
    const sb_site *site;
    sb_texts *included;
    size_t visits;
} search;

bool git_may_include(const char *name)
{
    return git_is_config_name(name) && !strstr(name, ".lock");
}

static const char *workspace_path_of(const search *self, const char *named)
{
    const sb_site *site = self->site;
    const char *real = site_resolve(self->arena, named), *inside = path_below(site->workspace_path, real);
    const char *grafted = site->git_root.path && !inside ? path_below(site->git_root.path, real) : NULL;
    inside = grafted ? path_join(self->arena, GIT_DIR, grafted) : inside;
    return inside && *inside && path_is_valid(inside) ? inside : NULL;
}

static bool load(const sb_site *site, const char *path, sb_buffer *config)
{
    SCOPED_CURSOR cursor = cursor_at(site->workspace);
    os_dir parent;
    return !cursor_parent(&cursor, path, &parent) &&
           !content_load(parent, path_name(path), RULES_SUSPECT_MAX, config);
}

static void visit(search *self, const char *named, int depth, bool from_caller);

// A relative path starts from where the file was named, and not from where a link has led.
static void visit_includes(search *self, const char *named, sb_bytes config, int depth, bool from_caller)
{
    static const char *const sections[] = {"include", "includeif "};
    for (size_t i = 0; depth < DEPTH_MAX && i < SB_COUNT(sections); i++) {
        sb_texts paths = git_config_values(self->arena, config, sections[i], "path");
        SB_EACH(path, paths)
            visit(self,
                  text_starts_with(*path, "~/")
                      ? path_join(self->arena, self->site->home, *path + 2)
                      : path_follow(self->arena, path_parent(self->arena, named), *path),
                  depth + 1, from_caller);
    }
}

// The workspace is hostile, so nothing outside it is opened on its word.
static void visit(search *self, const char *named, int depth, bool from_caller)
{
    SB_SCOPED_BUFFER config = {0};
    if (++self->visits > INCLUDES_MAX)
        return;
    const char *path = workspace_path_of(self, named);
    if (path && texts_include(*self->included, path))
        return;
    if (path)
        SB_PUSH(self->arena, self->included, path);
    if (path ? load(self->site, path, &config) : from_caller && !os_slurp(named, SB_MIB, &config))
        visit_includes(self, named, buffer_bytes(&config), depth, from_caller && !path);
}

void git_includes_add(sb_arena *arena, const sb_site *site, const char *config, sb_texts *included)
{
    SB_SCOPED_BUFFER text = {0};
    search self = {arena, site, included};
    const char *grafted = site->git_root.path ? path_below(GIT_DIR, config) : NULL;
    const char *named =
        path_join(arena, grafted ? site->git_root.path : site->workspace_path, grafted ?: config);
    if (load(site, config, &text) ||
        ((config = workspace_path_of(&self, named)) && load(site, config, &text)))
        visit_includes(&self, named, buffer_bytes(&text), 0, false);
}

void git_includes_of_caller(sb_site *site)
{
    static const char *const names[] = {".gitconfig", ".config/git/config"};
    search self = {&site->arena, site, &site->caller_configs};
    for (size_t i = 0; i < SB_COUNT(names); i++) {
        const char *named = path_join(&site->arena, site->home, names[i]);
        os_status status;
        if (!os_status_at(site->workspace, named, &status) && status.kind != OS_ABSENT)
            visit(&self, named, 0, true);
    }
}
