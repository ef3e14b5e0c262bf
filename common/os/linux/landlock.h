// Landlock: a process names the trees that it may use, and loses the rest.
#pragma once

#include "common/os/handle.h"

typedef enum {
    LANDLOCK_READ, // read and list
    LANDLOCK_RUN,  // that, and execute
    LANDLOCK_LIST,
    LANDLOCK_MANAGE, // read, and write files, directories, links and removal marks
    LANDLOCK_DEVICE, // read and write what is there
    LANDLOCK_PRUNE,  // remove empty directories
    LANDLOCK_ALL,
} landlock_access;

typedef struct {
    os_handle rules;
    long abi;
    uint64_t handled;
} landlock_set;

// The first ABI refuses every rename between directories, whatever the rules.
enum { LANDLOCK_ABI_WITH_RENAMES = 2, LANDLOCK_ABI_WITH_SIGNALS = 6, LANDLOCK_ABI_WITH_SOCKETS = 9 };

// 0 if the kernel has no Landlock.
long landlock_abi(void);
// A set that allows no file, no abstract socket outside its domain, and of the rest only the
// `freedoms`. Each as far as the kernel's ABI reaches.
enum { LANDLOCK_MAY_USE_TCP = 1, LANDLOCK_MAY_SIGNAL_OUT = 2 };
SB_RESULT landlock_begin(landlock_set *set, unsigned freedoms);
SB_RESULT landlock_allow(const landlock_set *set, os_handle tree, bool is_directory, landlock_access access);
// Needs no_new_privs. Closes the set.
SB_RESULT landlock_enforce(landlock_set *set);
