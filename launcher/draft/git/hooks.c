#include "launcher/draft/git/hooks.h"

#include "common/base/text.h"
#include "common/git/config.h"
#include "common/git/includes.h"
#include "common/git/layout.h"
#include "common/git/refs.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "launcher/draft/links.h"

#include <string.h>

static void add_link_targets(hook_search *self, const char *directory)
{
    survey_dir *parent;
    const listed_entry *found = survey_locate(self->survey, directory, &parent);
    const survey_dir *dir = survey_hides(parent, found) ? NULL : survey_child(parent, found);
    for (size_t i = 0; dir && i < dir->listing->count; i++) {
        const listed_entry *entry = &dir->listing->entries[i];
        if (entry->kind != OS_SYMLINK)
            continue;
        const char *link = path_join(self->arena, directory, listing_name(dir->listing, entry));
        link_end end = link_follow(self->arena, &(link_view){.site = self->site}, link);
        SB_EACH(passed, end.passed)
            SB_PUSH(self->arena, &self->found, *passed);
        if (end.inside && *end.inside)
            SB_PUSH(self->arena, &self->found, end.inside);
    }
}

// A relative one starts from the top of the work tree. Values that a later one overrides count too.
static void add_values(hook_search *self, const char *top, sb_texts values)
{
    const sb_site *site = self->site;
    SB_EACH(value, values) {
        const char *named =
            text_starts_with(*value, "~/")
                ? path_join(self->arena, site->home, *value + 2)
                : path_follow(self->arena, path_join(self->arena, site->workspace_path, top), *value);
        const char *inside = path_below(site->workspace_path, site_resolve(self->arena, named));
        if (!inside || !*inside || text_equal(inside, top))
            continue;
        SB_PUSH(self->arena, &self->found, inside);
        add_link_targets(self, inside);
    }
}

// False if there is no such file.
static bool add_config(hook_search *self, const char *top, const char *path)
{
    SB_SCOPED_BUFFER config = {0};
    SCOPED_CURSOR cursor = cursor_at(self->site->workspace);
    os_dir parent;
    if (cursor_parent(&cursor, path, &parent) ||
        content_load(parent, path_name(path), RULES_SUSPECT_MAX, &config))
        return false;
    add_values(self, top, git_config_values(self->arena, buffer_bytes(&config), "core", "hookspath"));
    return true;
}

static void add_repository(hook_search *self, const char *top)
{
    SCOPED_GIT_READER reader = {{self->site->workspace}};
    sb_texts included = {0};
    add_values(self, top, self->site->caller_hooks);
    if (!git_locate(&reader, self->site, top))
        return;
    const char *configs[] = {path_join(self->arena, reader.common, "config"),
                             path_join(self->arena, reader.own, "config.worktree")};
    for (size_t i = 0; i < SB_COUNT(configs); i++)
        if (add_config(self, top, configs[i]) && self->survey->included.count)
            git_includes_add(self->arena, self->site, configs[i], &included);
    SB_EACH(path, included)
        add_config(self, top, *path);
}

void hooks_search_above(hook_search *search, const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    const char *previous = search->previous;
    size_t parent_size = path_parent_size(path);
    search->previous = path;
    if (previous && strncmp(path, previous, parent_size + (parent_size > 0)) == 0)
        return;
    const survey_dir *dir = search->survey->dirs.items[0];
    for (size_t start = 0, size; dir; start += size + 1) {
        bool is_new = !previous || strncmp(path, previous, start) != 0;
        if (is_new && survey_find(dir, GIT_DIR))
            add_repository(search, arena_copy(search->arena, path, start - (start > 0)));
        size = strcspn(path + start, "/");
        if (!path[start + size])
            break;
        dir = survey_child(dir, survey_find(dir, arena_copy(&arena, path + start, size)));
    }
}
