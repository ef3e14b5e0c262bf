// The installed components, found beside this host only, and checked against the manifest. What is
// executed is the handle that was checked.
#pragma once

#include "host/core/manifest.h"

typedef enum {
    ROLE_LAUNCHER,
    ROLE_DRAFTER,
    ROLE_FSREADER,
    ROLE_FSWRITER,
    ROLE_BRIDGE,   // a second fsreader
    ROLE_EGRESS,   // not on every system
    ROLE_JOURNALD, // after all its clients, which is the order in which they end
    ROLE_COUNT
} sb_role;

extern const char *const role_names[ROLE_COUNT];

// Starts as {0}.
typedef struct {
    sb_arena arena;
    const char *directory;
    os_dir dir;
    component_list components;
    sb_buffer passed; // a line for each file that is known to match
} sb_installation;

// The manifest's directory, given the host's own path. Both hosts lie at fixed places in the tree.
const char *installation_directory(sb_arena *arena, const char *own_path);
SB_RESULT installation_open(sb_installation *installation, const char *directory);
// Gives each component its verdict. Passed checks are remembered in the state root's cache, if that
// exists already; with NULL, every file is read.
void installation_examine(sb_installation *installation, const char *state_root);
// The first component's problem, or that a role is not listed.
SB_RESULT installation_verdict(const sb_installation *installation);
// One component, if it has passed.
SB_RESULT installation_find(const sb_installation *installation, const char *name,
                            const sb_component **component);
void installation_close(sb_installation *installation);
