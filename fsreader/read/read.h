// Reads of the workspace under the path rules, for the file tools and for the bridge.
//
// A path is relative, and "" or "." is the root. Every call checks the root's identity, judges the name
// before it looks at the disk, and judges the final name of what it opened again afterwards.
#pragma once

#include "fsreader/read/linked.h"

typedef struct {
    const sb_site *site;
    sb_rules rules;
    link_census census;
} read_view;

// The most that a read may bring, and the policy setting to name when it would bring more.
typedef struct {
    uint64_t most;
    const char *setting;
} read_limit;

typedef SB_LIST(sb_directory_entry) read_entries;

// The rules live in the arena.
read_view read_view_new(sb_arena *arena, const sb_site *site, const sb_policy *policy);
// Does now what would otherwise slow the first read.
SB_RESULT read_view_prepare(read_view *view);
void read_view_release(read_view *view);

SB_RESULT read_over_limit(const char *path, const char *unit, read_limit limit);
// One version of the file, whole. A git configuration comes without its credentials.
SB_RESULT read_content(read_view *view, sb_bytes path, read_limit limit, sb_buffer *content,
                       sb_file_state *state);
SB_RESULT read_state(read_view *view, sb_bytes path, sb_file_state *state);
// In byte order. It leaves out whatever read_state would refuse.
SB_RESULT read_listing(read_view *view, sb_arena *arena, sb_bytes path, read_limit limit,
                       read_entries *entries);
