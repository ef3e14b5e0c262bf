// The bytes on both sides of a draft's changes. A file lies where its run left it, or at its path in the
// content, or aside under its version's number, and moves in that order. These find it without a lock.
#pragma once

#include "common/store/draft.h"
#include "common/store/tree.h"

typedef struct {
    os_dir draft; // borrowed
    parent_cursor workspace;
    parent_cursor content;
    parent_cursor incoming; // of the checkpoint `incoming_from`
    uint64_t incoming_from;
    os_dir versions;
} draft_files;

#define SCOPED_FILES __attribute__((cleanup(draft_files_release))) draft_files

// Opens nothing yet. Not for sharing between threads.
draft_files draft_files_of(os_dir draft, os_dir workspace);
void draft_files_release(draft_files *files);

// For a change whose `after` is a file. SB_DAMAGED unless it is as it was sealed.
SB_RESULT draft_open_new(draft_files *files, const sb_change *change, os_file *file);
// For one whose `before` is a file with bytes: they are at `start` in `file`. SB_NOT_FOUND if the draft did
// not keep them and the workspace no longer has them.
SB_RESULT draft_open_old(draft_files *files, const sb_change *change, os_file *file, uint64_t *start);
// One side's file, whole.
SB_RESULT draft_load(draft_files *files, const sb_change *change, bool old, sb_buffer *bytes);

typedef struct {
    char text[32];
} stored_name;

// A version is the number of the checkpoint that brought the file, and its place there.
static inline uint64_t version_of(uint64_t checkpoint, size_t index)
{
    return checkpoint << 32 | index;
}

static inline uint64_t version_checkpoint(uint64_t version)
{
    return version >> 32;
}

stored_name version_name(uint64_t version);
// The directory that holds a run's files until they are in the content.
stored_name incoming_name(uint64_t checkpoint);
// Gives the change a new file with these bytes, as this version. It is flushed, with its name, if asked.
SB_RESULT draft_store_version(os_dir draft, sb_change *change, uint64_t version, sb_bytes bytes, bool flush);
// Keeps these as the bytes of the change's baseline, if they are text that is small enough. Flushes nothing.
SB_RESULT draft_store_baseline(os_dir draft, sb_change *change, sb_bytes bytes);
SB_RESULT draft_flush_baselines(os_dir draft);

// Before a commit links small files too, and so may change their times even if it is rolled back.
SB_RESULT draft_allow_links(os_dir draft);
// SB_DAMAGED unless the file has the size and time that it was sealed with. The time does not count where a
// commit may have linked it, nor for a version, which a later run may touch.
SB_RESULT draft_check_file(os_dir draft, const sb_change *change, const os_status *status);
