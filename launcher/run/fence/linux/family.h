// With no pid namespace, a run's processes are those that descend from its init. That holds because init
// adopts every orphan.
#pragma once

#include "common/os/handle.h"

#include <sys/types.h>

typedef struct {
    pid_t id;
    pid_t parent;
    pid_t group;
} family_member;

typedef SB_LIST(family_member) family_members;

// Makes the calling process the one that the others descend from.
SB_RESULT family_found(void);
// It may be a thread. The founder is none of them.
bool family_has(pid_t process);
// A group stays within its session, and the command has a session of its own: one member decides for all.
bool family_has_group(pid_t group);
family_members family_list(sb_arena *arena);
// Returns when all are dead and reaped. By then none of them may be able to start a new group.
void family_end(void);
