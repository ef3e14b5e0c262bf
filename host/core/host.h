// What `ysb` and `maintain` share: one subcommand is parsed, performed and answered. A host verifies,
// spawns, relays and shows; every rule is a role's.
#pragma once

#include "common/wire/messages.h"
#include "host/core/document.h"
#include "host/core/installation.h"
#include "host/core/options.h"

struct sb_host {
    sb_arena arena;
    const sb_program *program;
    sb_options options;
    sb_installation installation;
    // Absolute. The workspace is "" if there is none.
    const char *home;
    const char *state_root;
    const char *workspace;

    sb_output out;
    sb_output err;
    bool json;
    sb_buffer document;  // printed at the end, so that a failure can take its place
    bool document_stays; // it is a finished object, and a failure is added to it
    bool acted;          // the workspace has changed, so a failure to say so is not the outcome
    int exit_code;       // if not 0, it overrides a failure's
};

// All of a host's main. `settle` fills in the three paths.
int host_main(const sb_program *program, sb_error (*settle)(sb_host *host), int argc, char **argv);

// Gives each component its verdict, as installation_examine does.
SB_RESULT host_examine(sb_host *host, const char *state_root);
// Reads the file that --policy names, or else the default one if it exists outside the workspace.
SB_RESULT host_read_policy(sb_host *host, sb_policy_source *policy);

static inline bool host_flag(const sb_host *host, sb_option option)
{
    return option_value(&host->options, option) != NULL;
}
