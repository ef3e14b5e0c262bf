// Objects, and the little that we need from inside commits and trees.
#pragma once

#include "common/git/reader.h"

enum {
    GIT_MODE_TYPE = 0170000,
    GIT_MODE_TREE = 0040000,
    GIT_MODE_FILE = 0100000,
    GIT_MODE_LINK = 0120000,
};

// Replaces the buffer's content. False unless the object is there, and of that type.
bool git_object_read(git_reader *reader, git_id id, git_type type, sb_buffer *content);

typedef struct {
    git_id tree;
    SB_LIST(git_id) parents; // in the repository's arena
    int64_t time;            // the committer's, in seconds
} git_commit;

bool git_commit_read(git_reader *reader, git_id id, git_commit *commit);

typedef struct {
    uint32_t mode;
    const char *name;
    git_id id;
} git_tree_entry;

// Takes the first entry off what is left of a tree. The name points into it.
bool git_tree_next(sb_bytes *rest, size_t id_size, git_tree_entry *entry);
