#include "launcher/run/fence/linux/rules.h"

#include "common/base/text.h"
#include "common/os/linux/native.h"
#include "common/paths/path.h"
#include "launcher/linux/system_trees.h"
#include "launcher/run/linux/credentials.h"
#include "launcher/run/linux/exposure.h"
#include "launcher/run/linux/linked_programs.h"

#include <fcntl.h>
#include <string.h>

struct split_directory {
    const char *path;
    int64_t ctime;
};

typedef struct {
    sb_site *site;
    fence_rules *rules;
    size_t private_masks; // the first so many hide even the names in them
} ruling;

// The other tools fail on a cache that they cannot write, and so start with an empty one. So do all that may
// download.
static const char *const read_only_caches[] = {"registry", "git", "mod", "repository"};

sb_error fence_allow(const landlock_set *set, const char *path, landlock_access access)
{
    OS_SCOPED os_handle place = OS_NONE;
    os_status status;
    SB_TRY(linux_opened(open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC), path, &place));
    SB_TRY(os_status_of(place, &status));
    return status.kind == OS_SYMLINK ? SB_OK
                                     : landlock_allow(set, place, status.kind == OS_DIRECTORY, access);
}

static SB_RESULT allow_if_there(const fence_rules *rules, const char *path, landlock_access access)
{
    return error_unless(error_unless(fence_allow(&rules->set, path, access), SB_NOT_FOUND), SB_PERMISSION);
}

static SB_RESULT find_masks(sb_site *site, const sb_view_plan *plan, sb_texts linked, sb_texts *masks,
                            size_t *private)
{
    sb_arena *arena = &site->arena;
    sb_texts named = {0};
    const char *always[] = {site->state_path, site->workspace_path, site->home, plan->git_root};
    for (size_t i = 0; i < SB_COUNT(always); i++)
        if (*always[i] && !text_equal(always[i], "/"))
            SB_PUSH(arena, &named, always[i]);
    SB_EACH(path, plan->host_hidden)
        SB_PUSH(arena, &named, *path);
    credentials_find_beside(arena, plan->toolchains, &named);
    credentials_find_beside(arena, linked, &named);
    *private = named.count;
    SB_TRY(credentials_find(arena, &named));
    SB_EACH(path, named)
        SB_PUSH(arena, masks, site_resolve(arena, *path));
    return SB_OK;
}

static bool is_inside(const char *directory, const char *path)
{
    const char *below = path_below(directory, path);
    return below && *below;
}

static bool hides_something_in(const fence_rules *rules, const char *path)
{
    SB_EACH(mask, rules->masks)
        if (is_inside(path, *mask))
            return true;
    return false;
}

// The right to list a directory reaches all below it.
static bool may_be_listed(const ruling *self, const char *path)
{
    for (size_t i = 0; i < self->private_masks; i++) {
        const char *mask = self->rules->masks.items[i];
        os_status status;
        if (is_inside(path, mask) && (os_status_at(AT_FDCWD, mask, &status) || status.kind != OS_FILE))
            return false;
    }
    return true;
}

// Adds to `pending` each entry that is not hidden itself.
static SB_RESULT split(const ruling *self, const char *path, sb_texts *pending)
{
    sb_arena *arena = &self->site->arena;
    fence_rules *rules = self->rules;
    OS_SCOPED os_dir dir = OS_NONE;
    os_status status;
    os_entries entries;
    if (os_open_root(path, &dir))
        return SB_OK;
    SB_TRY(os_status_of(dir, &status));
    SB_TRY(os_list(arena, dir, &entries));
    SB_PUSH(arena, &rules->split, (struct split_directory){path, status.ctime});
    SB_EACH(entry, entries) {
        const char *inner = path_join(arena, path, entry->name);
        if (entry->kind != OS_SYMLINK && !texts_include(rules->masks, inner))
            SB_PUSH(arena, pending, inner);
    }
    return may_be_listed(self, path) ? landlock_allow(&rules->set, dir, true, LANDLOCK_LIST) : SB_OK;
}

static SB_RESULT allow_around_masks(const ruling *self, const char *real)
{
    sb_texts pending = {0};
    SB_PUSH(&self->site->arena, &pending, real);
    while (pending.count) {
        const char *path = pending.items[--pending.count];
        SB_TRY(hides_something_in(self->rules, path) ? split(self, path, &pending)
                                                     : allow_if_there(self->rules, path, LANDLOCK_RUN));
    }
    return SB_OK;
}

static SB_RESULT allow_system_tree(const ruling *self, const char *path)
{
    const char *real = site_resolve(&self->site->arena, path);
    SB_EACH(mask, self->rules->masks)
        if (path_below(*mask, real))
            return SB_OK;
    return text_equal(real, path) || !path_below("/usr", real) ? allow_around_masks(self, real) : SB_OK;
}

// What is named is shown even inside something hidden, as a toolchain in the home is.
static SB_RESULT show(const ruling *self, const char *path)
{
    sb_exposure found;
    SB_TRY(exposure_of_path(self->site, path, &found));
    if (!found.real)
        return SB_OK;
    SB_PUSH(&self->site->arena, &self->rules->shown, path);
    return allow_around_masks(self, found.real);
}

static SB_RESULT allow_system(const ruling *self, const sb_view_plan *plan)
{
    static const char *const devices[] = {HARMLESS_DEVICES, "/dev/ptmx", "/dev/pts/ptmx"};
    for (size_t i = 0; i < SB_COUNT(system_trees); i++)
        SB_TRY(allow_system_tree(self, system_trees[i]));
    SB_TRY(allow_system_tree(self, OPTIONAL_TREE));
    SB_TRY(allow_system_tree(self, "/sys"));
    SB_TRY(fence_allow(&self->rules->set, "/proc", LANDLOCK_LIST));
    for (size_t i = 0; i < SB_COUNT(devices); i++)
        SB_TRY(allow_if_there(self->rules, devices[i], LANDLOCK_DEVICE));
    SB_EACH(path, plan->devices) {
        sb_exposure found;
        SB_TRY(exposure_of_device(*path, &found));
        if (found.real)
            SB_TRY(allow_if_there(self->rules, found.real, LANDLOCK_DEVICE));
    }
    return SB_OK;
}

sb_error fence_rules_begin(sb_site *site, const sb_view_plan *plan, const char *clients, fence_rules *rules)
{
    ruling self = {site, rules};
    rules->linked = linked_programs_find(&site->arena, site, plan);
    SB_TRY(find_masks(site, plan, rules->linked, &rules->masks, &self.private_masks));
    SB_TRY(landlock_begin(&rules->set, LANDLOCK_MAY_USE_TCP));
    SB_TRY(allow_system(&self, plan));
    SB_EACH(path, plan->host_exposed)
        SB_TRY(show(&self, *path));
    if (clients)
        SB_TRY(allow_around_masks(&self, clients));
    // Nobody asked for these by name, and a run that lacks one is no less safe.
    SB_EACH(path, plan->toolchains)
        sb_ignore(show(&self, *path));
    SB_EACH(path, rules->linked)
        sb_ignore(show(&self, *path));
    SB_EACH(path, plan->caches)
        for (size_t i = 0; i < SB_COUNT(read_only_caches); i++)
            if (!plan->network.has_proxy && text_equal(path_name(*path), read_only_caches[i]))
                sb_ignore(show(&self, *path));
    return SB_OK;
}

sb_error fence_rules_check(sb_site *site, const sb_view_plan *plan, const fence_rules *rules)
{
    sb_texts masks = {0};
    size_t private;
    SB_TRY(error_wrap(find_masks(site, plan, rules->linked, &masks, &private), SB_STALE_VIEW,
                      "the view cannot be checked"));
    SB_EACH(mask, masks)
        if (!texts_include(rules->masks, *mask))
            return error_new(SB_STALE_VIEW, "%s has changed since the view was built", *mask);
    SB_EACH(each, rules->split) {
        os_status status;
        if (os_status_at(AT_FDCWD, each->path, &status) || status.ctime != each->ctime)
            return error_new(SB_STALE_VIEW, "%s has changed since the view was built", each->path);
    }
    return SB_OK;
}
