// What a copy holds, and what each entry was made from.
#pragma once

#include "launcher/draft/layer.h"

// Tells an entry of the view from any other, and from itself after any change.
typedef struct {
    uint64_t inode;
    uint64_t change;
} copy_mark;

typedef enum { FROM_WORKSPACE, FROM_DRAFT, FROM_STAND_IN } copy_origin;

typedef struct {
    const char *name;
    uint64_t source; // a hash of the original's status; 0 if an edit could have gone unnoticed
    copy_mark mark;
    uint32_t detail; // which change, or which substitute
    uint8_t origin;
    uint8_t kind; // in the view: OS_ABSENT until it is copied, and once it is harvested
    bool suspect;
    bool left_out; // it could not be copied
} copy_entry;

typedef struct {
    const char *path;
    copy_entry *entries; // in name order; of a directory there is only the name and kind
    size_t count;
    uint64_t source;
    copy_mark mark; // zero until the directory has its mode and time, and once a run has touched it
    uint32_t mode;
    int watch; // its number, while that reports all that happens in it
    bool in_workspace;
} copy_folder;

typedef struct {
    sb_arena arena;
    sb_buffer loaded;
    SB_LIST(copy_folder) folders; // in tree order
    layer_records records;        // with none, a file's mark has to cover its content
    bool altered;                 // since it was saved
} copy_index;

// NULL if there is none.
copy_folder *index_find(const copy_index *index, const char *path);
SB_RESULT index_mark(const copy_index *index, os_dir dir, const char *name, const os_status *status,
                     copy_mark *mark);
// Whether the name is still what was marked.
bool index_holds(const copy_index *index, os_dir dir, const char *name, copy_mark mark);
// The caller has to be able to reach everything, whatever the original's mode.
uint32_t index_shown_mode(const copy_folder *folder);

// Takes the saved one out of its place, and then reads it. False if there is none to be trusted.
bool index_take(os_dir dir);
bool index_load(os_dir dir, copy_index *index);
SB_RESULT index_put_back(os_dir dir, copy_index *index);
void index_release(copy_index *index);
