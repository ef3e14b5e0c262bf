// Entries in access lists. A container can use a file only if the list names it, or one of its
// capabilities; entries that deny it have no effect.
#pragma once

#include "common/os/windows/native.h"

#define ACCESS_TO_READ (FILE_GENERIC_READ | FILE_GENERIC_EXECUTE)
#define ACCESS_TO_FILL (ACCESS_TO_READ | FILE_GENERIC_WRITE)
// Neither this nor the others let it change an access list.
#define ACCESS_TO_CHANGE (ACCESS_TO_FILL | DELETE)

typedef struct {
    const char *path; // not of a link
    PSID sid;
    ACCESS_MASK itself;
    ACCESS_MASK below; // giving this walks the tree
    bool apart;        // it inherits nothing for this SID from above
} access_grant;

// The same name always gives the same capability.
PSID access_capability(sb_arena *arena, const char *name);
// Costs one look if all of it was given before.
SB_RESULT access_give(const access_grant *grant);
// The file may be missing.
SB_RESULT access_take_back(const char *path, PSID sid, bool below);
// Whether an entry lets this SID read it.
SB_RESULT access_lets_read(const char *path, PSID sid, bool *lets);
// Whether every container can read it, as with Windows itself and most of Program Files.
SB_RESULT access_is_public(const char *path, bool *is_public);
