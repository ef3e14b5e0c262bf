#include "launcher/run/linux/cgroup_place.h"

#include "common/base/text.h"
#include "common/os/dir.h"
#include "common/os/stream.h"
#include "common/paths/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TREE "/sys/fs/cgroup"

// With a line break in front, so that a search can be for whole lines. NULL if it cannot be read.
static const char *read_lines(sb_arena *arena, const char *dir, const char *name)
{
    SB_SCOPED_BUFFER text = {0};
    if (os_slurp(path_join(arena, dir, name), SB_MIB, &text))
        return NULL;
    return arena_format(arena, "\n%s", buffer_text(&text));
}

// Below the tree's top, and "" for the top itself.
static const char *callers_group(sb_arena *arena)
{
    const char *lines = read_lines(arena, "/proc/self", "cgroup");
    const char *line = lines ? strstr(lines, "\n0::/") : NULL;
    if (!line || strstr(line, "/.."))
        return NULL;
    line += strlen("\n0::/");
    return arena_copy(arena, line, strcspn(line, "\n"));
}

static bool is_delegated(sb_arena *arena, const char *dir)
{
    if (access(path_join(arena, dir, "cgroup.procs"), W_OK) < 0)
        return false;
    const char *controllers = read_lines(arena, dir, "cgroup.subtree_control");
    return controllers && strstr(controllers, "memory");
}

// In a cgroup namespace, the mounted tree may start elsewhere than the path that /proc gives.
static bool holds_us(sb_arena *arena, const char *dir)
{
    const char *members = read_lines(arena, dir, "cgroup.procs");
    return members && strstr(members, arena_format(arena, "\n%d\n", getpid()));
}

// By form, so that a controller that we do not know counts too. A run has no swap at all.
static bool is_limit(const char *name)
{
    const char *suffix = strrchr(name, '.');
    if (!suffix || text_equal(name, "pids.max") || text_starts_with(name, "memory.swap."))
        return false;
    return text_equal(suffix, ".max") || text_equal(suffix, ".high") || text_equal(name, "cpuset.cpus") ||
           text_equal(name, "cpuset.mems");
}

static bool is_unset(const char *value)
{
    return value && (!value[strspn(value, "\n")] || text_starts_with(value, "\nmax"));
}

static bool limits_only_tasks(sb_arena *arena, const char *dir)
{
    OS_SCOPED os_dir group = OS_NONE;
    os_entries entries;
    if (os_open_root(dir, &group) || os_list(arena, group, &entries))
        return false;
    SB_EACH(entry, entries)
        if (is_limit(entry->name) && !is_unset(read_lines(arena, dir, entry->name)))
            return false;
    return true;
}

// systemd limits the tasks of every unit, so giving up here would mean giving up nearly everywhere.
static uint64_t tasks_left(sb_arena *arena, const char *dir)
{
    const char *limit = read_lines(arena, dir, "pids.max");
    if (!limit || is_unset(limit))
        return UINT64_MAX;
    const char *current = read_lines(arena, dir, "pids.current");
    uint64_t most = strtoull(limit, NULL, 10), used = current ? strtoull(current, NULL, 10) : most;
    return most - SB_MIN(used, most);
}

// Only the root can both hold processes and limit its children's memory. Elsewhere the run goes beside
// the caller's group, where the limits of all the groups above still apply.
bool cgroup_place_find(cgroup_place *place)
{
    SB_SCOPED_ARENA arena = {0};
    const char *name = callers_group(&arena);
    if (!name)
        return false;
    const char *own = arena_format(&arena, TREE "/%s", name);
    const char *parent = arena_copy(&arena, own, (size_t)(strrchr(own, '/') - own));
    if (!is_delegated(&arena, parent) || !holds_us(&arena, own) || !limits_only_tasks(&arena, own))
        return false;
    place->tasks_left = tasks_left(&arena, own);
    return place->tasks_left > 0 && !os_open_root(parent, &place->parent);
}
