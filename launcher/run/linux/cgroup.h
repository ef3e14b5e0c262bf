// A cgroup v2 group for one run, which makes its limits on memory and processes hard. Init is born in
// it. Where the caller has no delegated tree there is none, and all of these do nothing.
#pragma once

#include "common/wire/messages.h"
#include "launcher/run/linux/cgroup_place.h"

typedef struct {
    cgroup_place place;
    const char *name;
    os_dir dir; // OS_NONE if there is no group. Its lock tells a live run's from a leftover.
    // Opened ahead, since the launcher is confined by the time it knows the limits.
    os_file memory_limit, memory_events, tasks_limit, tasks_events;
} sb_cgroup;

// Also removes the groups that dead runs left.
sb_cgroup cgroup_create(sb_arena *arena);
// Lets go of the group and leaves it there.
void cgroup_close(sb_cgroup *group);
// Call it once the group is empty.
void cgroup_remove(sb_cgroup *group);

bool cgroup_limits_memory(const sb_cgroup *group);
bool cgroup_limits_processes(const sb_cgroup *group);
SB_RESULT cgroup_set_limits(const sb_cgroup *group, const sb_view_plan *plan);

// Whether the kernel ended the run for want of memory, be it the run's own or that of a group above.
bool cgroup_was_killed(const sb_cgroup *group);
// A denial without a code means that the limit was not met.
sb_denial cgroup_memory_denial(const sb_cgroup *group, sb_arena *arena, const sb_view_plan *plan);
sb_denial cgroup_process_denial(const sb_cgroup *group, sb_arena *arena, const sb_view_plan *plan);
