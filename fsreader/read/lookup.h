// From a path that somebody sent to an entry of the workspace that they may see.
#pragma once

#include "common/paths/tool_path.h"
#include "fsreader/read/read.h"

typedef struct {
    sb_arena arena;
    const char *path; // "" for the root
    os_dir parent;
    const char *name;
    os_status status;
    rule_verdict verdict;
} found_entry;

#define SCOPED_FOUND __attribute__((cleanup(found_release))) found_entry
#define NOT_FOUND_YET ((found_entry){.parent = OS_NONE})

// It is a directory or a file with one name, and no rule hides it for its name.
SB_RESULT lookup_find(read_view *view, sb_bytes path, found_entry *found);
// After use: `opened` is still what the path leads to, and its final name is not hidden either. That may
// add to the verdict. SB_BUSY if it has moved.
SB_RESULT lookup_confirm(const read_view *view, found_entry *found, const os_status *opened);
void found_release(found_entry *found);

// By the rules, and by the symlinks that lead there.
rule_verdict lookup_judge(const read_view *view, const char *path, bool is_directory);
// For a path whose parents are known to be visible: what a symlink to it adds to its verdict.
rule_verdict lookup_linked_verdict(const read_view *view, const char *path);
// What has to be exempted for a hidden path to be read: itself, a directory above it, or a link to it.
const char *lookup_hidden_source(const read_view *view, sb_arena *arena, const char *path);
// For a RULE_SUSPECT file. A git configuration is cleaned in place instead.
bool lookup_is_secret(const read_view *view, const char *path, sb_buffer *content);
