#include "launcher/run/linux/cgroup.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/os/file.h"
#include "common/os/linux/native.h"
#include "common/paths/policy.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#define PREFIX "ycode-sandbox-"

// The kernel accepts no higher limit on tasks.
enum { ATTEMPTS = 3, TASKS_MAX = 4 * 1024 * 1024 };

static const sb_cgroup no_group = {{OS_NONE}, NULL, OS_NONE, OS_NONE, OS_NONE, OS_NONE, OS_NONE};

static bool claim(os_dir parent, const char *name, os_dir *dir)
{
    *dir = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return *dir != OS_NONE && !os_lock(*dir, false);
}

// A launcher that was killed could not remove its own. The kernel refuses one that still has a process.
static void sweep(os_dir parent)
{
    SB_SCOPED_ARENA arena = {0};
    os_entries entries;
    if (os_list(&arena, parent, &entries))
        return;
    SB_EACH(entry, entries) {
        OS_SCOPED os_dir leftover = OS_NONE;
        if (text_starts_with(entry->name, PREFIX) && claim(parent, entry->name, &leftover))
            unlinkat(parent, entry->name, AT_REMOVEDIR);
    }
}

static bool set(os_dir dir, const char *name, const char *value)
{
    OS_SCOPED os_file file = openat(dir, name, O_WRONLY | O_CLOEXEC);
    return file != OS_NONE && write(file, value, strlen(value)) > 0;
}

// Swap would let a run pass its limit. A kernel that does not account for it has no such setting.
static bool forbid_swap(os_dir dir)
{
    struct sysinfo machine;
    return set(dir, "memory.swap.max", "0") || (sysinfo(&machine) == 0 && machine.totalswap == 0);
}

static bool furnish(sb_cgroup *group)
{
    group->memory_limit = openat(group->dir, "memory.max", O_WRONLY | O_CLOEXEC);
    group->memory_events = openat(group->dir, "memory.events", O_RDONLY | O_CLOEXEC);
    group->tasks_limit = openat(group->dir, "pids.max", O_WRONLY | O_CLOEXEC);
    group->tasks_events = openat(group->dir, "pids.events", O_RDONLY | O_CLOEXEC);
    return group->memory_limit != OS_NONE && group->memory_events != OS_NONE &&
           (group->tasks_limit != OS_NONE || group->place.tasks_left == UINT64_MAX) &&
           set(group->dir, "memory.oom.group", "1") && forbid_swap(group->dir);
}

static void close_files(sb_cgroup *group)
{
    os_close(&group->memory_limit);
    os_close(&group->memory_events);
    os_close(&group->tasks_limit);
    os_close(&group->tasks_events);
    os_close(&group->dir);
}

static bool make(sb_arena *arena, sb_cgroup *group)
{
    group->name = arena_format(arena, PREFIX "%s", id_new(arena));
    if (mkdirat(group->place.parent, group->name, 0700) < 0)
        return false;
    if (claim(group->place.parent, group->name, &group->dir) && furnish(group))
        return true;
    unlinkat(group->place.parent, group->name, AT_REMOVEDIR);
    close_files(group);
    return false;
}

sb_cgroup cgroup_create(sb_arena *arena)
{
    sb_cgroup group = no_group;
    if (!cgroup_place_find(&group.place))
        return no_group;
    sweep(group.place.parent);
    // Until it is locked, another launcher's sweep can take a new group for a leftover.
    for (int attempt = 0; attempt < ATTEMPTS; attempt++)
        if (make(arena, &group))
            return group;
    cgroup_close(&group);
    return no_group;
}

void cgroup_close(sb_cgroup *group)
{
    close_files(group);
    os_close(&group->place.parent);
}

void cgroup_remove(sb_cgroup *group)
{
    if (group->dir != OS_NONE)
        unlinkat(group->place.parent, group->name, AT_REMOVEDIR);
    cgroup_close(group);
}

bool cgroup_limits_memory(const sb_cgroup *group)
{
    return group->memory_limit != OS_NONE;
}

bool cgroup_limits_processes(const sb_cgroup *group)
{
    return group->tasks_limit != OS_NONE;
}

static SB_RESULT set_limit(os_file file, const char *what, uint64_t limit)
{
    SB_SCOPED_ARENA arena = {0};
    const char *text = arena_format(&arena, "%" PRIu64, limit);
    if (file != OS_NONE && write(file, text, strlen(text)) < 0)
        return error_wrap(linux_error("limit", what), SB_ISOLATION, "the run's cgroup cannot be set up");
    return SB_OK;
}

// Init is a task too.
static uint64_t tasks_allowed(const sb_cgroup *group, const sb_view_plan *plan)
{
    return SB_MIN(plan->processes + 1, SB_MIN(group->place.tasks_left, TASKS_MAX));
}

sb_error cgroup_set_limits(const sb_cgroup *group, const sb_view_plan *plan)
{
    SB_TRY(set_limit(group->tasks_limit, "processes", tasks_allowed(group, plan)));
    return set_limit(group->memory_limit, "memory", plan->memory_bytes);
}

static bool happened(os_file events, const char *label)
{
    char text[512] = "\n";
    if (events == OS_NONE || lseek(events, 0, SEEK_SET) < 0 || read(events, text + 1, sizeof text - 2) < 0)
        return false;
    const char *at = strstr(text, label);
    return at && strtoull(at + strlen(label), NULL, 10) > 0;
}

bool cgroup_was_killed(const sb_cgroup *group)
{
    return happened(group->memory_events, "\noom_kill ");
}

sb_denial cgroup_memory_denial(const sb_cgroup *group, sb_arena *arena, const sb_view_plan *plan)
{
    if (!cgroup_was_killed(group) || !happened(group->memory_events, "\noom "))
        return (sb_denial){0};
    return policy_limit_passed(arena, "the run was ended", "memoryBytes", plan->memory_bytes);
}

sb_denial cgroup_process_denial(const sb_cgroup *group, sb_arena *arena, const sb_view_plan *plan)
{
    // Where the caller's own limit is the lower one, no policy line would help.
    if (tasks_allowed(group, plan) <= plan->processes || !happened(group->tasks_events, "\nmax "))
        return (sb_denial){0};
    return policy_limit_passed(arena, "the run was refused a new process", "processes", plan->processes);
}
