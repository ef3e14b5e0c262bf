// What a file has besides content, mode and times: owner, group, ACL and extended attributes.
#pragma once

#include "common/os/dir.h"

// What a directory passes on to entries that are created in it.
typedef struct os_legacy {
    bool has_group;
    uint32_t group;
    sb_bytes acl;
    sb_bytes label;
} os_legacy;

SB_RESULT os_read_legacy(sb_arena *arena, os_dir dir, os_legacy *legacy);
// What a directory that is created there passes on in turn.
SB_RESULT os_legacy_below(sb_arena *arena, const os_legacy *legacy, const os_legacy **below);
// Makes an entry that was created elsewhere look as if it had been created in that directory.
SB_RESULT os_apply_legacy(const os_legacy *legacy, os_handle entry, os_kind kind);
// Copies all that the caller may set, except privileges such as file capabilities.
SB_RESULT os_copy_attributes(os_handle from, os_handle to);
// Fails unless the caller owns the directory; then closes it to everyone else.
SB_RESULT os_make_private(os_dir dir);
// Drops the ACL and extended attributes, and resets the group to the caller's.
SB_RESULT os_clear_attributes(os_handle entry);
