#include "launcher/run/linux/linked_programs.h"

#include "launcher/installations.h"
#include "launcher/linux/system_trees.h"

#include <string.h>

typedef struct {
    sb_arena *arena;
    const sb_site *site;
    sb_texts settled; // shown or hidden already, as real paths
    sb_texts found;
} search;

static bool is_settled(const search *self, const char *path)
{
    SB_EACH(tree, self->settled)
        if (path_below(*tree, path))
            return true;
    return false;
}

static const char *needed_by(const search *self, const char *program)
{
    const char *packages = strstr(program, "/node_modules/"), *directory = path_parent(self->arena, program);
    const char *whole =
        packages ? arena_copy(self->arena, program, (size_t)(packages - program) + strlen("/node_modules"))
                 : installation_of(self->arena, directory);
    bool too_wide = path_below(whole, site_resolve(self->arena, self->site->home)) ||
                    path_below(whole, self->site->workspace_path) || path_below(whole, "/tmp");
    return whole == directory || too_wide ? program : whole;
}

static void follow(search *self, const char *directory, const char *name)
{
    const char *link = path_join(self->arena, directory, name), *target, *real;
    os_status status;
    if (os_read_link(self->arena, OS_NONE, link, &target) || !strchr(target, '/') ||
        os_resolve(self->arena, link, &real) || is_settled(self, real) ||
        os_status_at(OS_NONE, real, &status) || status.kind != OS_FILE || !(status.mode & 0111))
        return;
    const char *needed = needed_by(self, real);
    SB_PUSH(self->arena, &self->found, needed);
    SB_PUSH(self->arena, &self->settled, needed);
    // The way there may lead through further links, such as one to the current version.
    target = path_tidy(self->arena, *target == '/' ? target : path_join(self->arena, directory, target));
    if (!text_equal(target, real) && needed == real)
        self->found.items[self->found.count - 1] = target;
    else if (!text_equal(target, real))
        SB_PUSH(self->arena, &self->found, target);
}

sb_texts linked_programs_find(sb_arena *arena, const sb_site *site, const sb_view_plan *plan)
{
    search self = {arena, site};
    if (!plan->toolchains.count)
        return self.found;
    for (size_t i = 0; i < SB_COUNT(system_trees); i++)
        SB_PUSH(arena, &self.settled, system_trees[i]);
    SB_PUSH(arena, &self.settled, OPTIONAL_TREE);
    SB_EACH(path, plan->host_hidden)
        SB_PUSH(arena, &self.settled, site_resolve(arena, *path));
    sb_texts directories = {0};
    SB_EACH(path, plan->toolchains) {
        SB_PUSH(arena, &directories, site_resolve(arena, *path));
        SB_PUSH(arena, &self.settled, directories.items[directories.count - 1]);
    }
    SB_EACH(directory, directories) {
        OS_SCOPED os_dir dir = OS_NONE;
        os_entries entries;
        if (os_open_root(*directory, &dir) || os_list(arena, dir, &entries))
            continue;
        SB_EACH(entry, entries)
            if (entry->kind == OS_SYMLINK)
                follow(&self, *directory, entry->name);
    }
    return self.found;
}
