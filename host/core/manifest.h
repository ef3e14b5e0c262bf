// manifest.json: what an installation consists of.
#pragma once

#include "common/os/file.h"

typedef struct {
    const char *name;
    const char *path; // from the manifest's directory
    const char *sha256;
    bool journal; // it gets a channel to journald

    // These come from installation_examine.
    os_file file;
    os_status status;
    sb_error problem;
} sb_component;

typedef SB_LIST(sb_component) component_list;

// SB_COMPONENT unless it is well formed and of this host's own version, protocol and sources.
SB_RESULT manifest_parse(sb_arena *arena, sb_bytes text, component_list *components);
