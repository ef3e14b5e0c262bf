// Reads refs and objects without running git, whose configuration can execute programs. A repository is
// hostile input: no link in it is followed, the work is bounded, and what is damaged is simply not found.
#pragma once

#include "common/store/draft_files.h"
#include "common/store/site.h"

enum { GIT_ID_MAX = 32 };

typedef struct {
    uint8_t bytes[GIT_ID_MAX];
    size_t size; // 20 or 32; 0 for none
} git_id;

// As packs number them.
typedef enum { GIT_MISSING, GIT_COMMIT, GIT_TREE, GIT_BLOB, GIT_TAG } git_type;

// A workspace as it is, or as it would be after some of a draft's changes. All of it is borrowed.
typedef struct {
    os_dir workspace;
    draft_files *draft;
    change_list changes;
} git_view;

typedef struct {
    git_view view;
    const char *own;    // the workspace path of the directory with HEAD and the index
    const char *common; // and of the one with refs and objects
    sb_arena arena;
    SB_LIST(struct git_pack) packs;
    bool packs_listed;
    uint64_t spent; // bytes, and their equivalent in other work
} git_reader;

#define SCOPED_GIT_READER __attribute__((cleanup(git_reader_release))) git_reader

void git_reader_release(git_reader *reader);
// Opens a file by its path in one of the two directories.
bool git_open(git_reader *reader, const char *directory, const char *name, os_file *file, uint64_t *size);
// False once the work so far has passed the bound.
bool git_spend(git_reader *reader, uint64_t bytes);

// Reads the hex digits at the start of the text.
git_id git_id_parse(sb_bytes text);
bool git_id_equal(git_id a, git_id b);
