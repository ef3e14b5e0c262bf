// Where in the cgroup v2 tree a run may have a group of its own, without escaping its caller's limits.
#pragma once

#include "common/os/handle.h"

typedef struct {
    os_dir parent;
    uint64_t tasks_left; // under the caller's own limit, which the new group has to carry over
} cgroup_place;

// False if there is no such place. It changes nothing.
bool cgroup_place_find(cgroup_place *place);
