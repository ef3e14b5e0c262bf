// Copies of toolchains, in cache/toolchains of the state root.
#pragma once

#include "common/os/windows/native.h"
#include "common/store/site.h"

typedef struct {
    const char *source;
    const char *name; // differs whenever the source, or what is hidden in it, does
    sb_texts hidden;  // absolute paths to leave out
    PSID reader;
} mirror_order;

// It is made again when an entry in the source's first two levels has changed, as with any upgrade or
// installed package.
SB_RESULT mirror_provide(sb_arena *arena, const sb_site *site, os_dir state, const mirror_order *order,
                         const char **path);
// The files and directories of `from`, whose path is `path`. It leaves links out.
SB_RESULT mirror_copy(const char *path, sb_texts hidden, os_dir from, os_dir to);
