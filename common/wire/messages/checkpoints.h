// Going back in a draft, revising it, and reviewing it a file at a time. Wherever a request has a
// `revision`, one that is not the draft's is refused. An empty `checkpoint` means the whole draft.
#pragma once

#include "common/wire/messages/drafts.h"

enum { MERGE_MERGED, MERGE_SAME, MERGE_REBASED, MERGE_CONFLICT };
extern const char *const merge_names[];

// clang-format off

#define CHECKPOINT_INFO(F) \
    F(UINT, number, UINT32_MAX) \
    F(ENUM, kind, cause_names) \
    F(TEXT, revision, SB_ID_MAX) \
    F(TIME, created, ) \
    F(TEXT, command, SB_COMMAND_MAX) \
    F(UINT, exit_code, 255) \
    F(UINT, changes, UINT32_MAX) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, transaction, SB_ID_MAX)

#define REWIND_DRAFT(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(TEXT, checkpoint, SB_WORDS_MAX) \
    F(TEXT, revision, SB_WORDS_MAX)

#define DROP_PATHS(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(TEXT, revision, SB_WORDS_MAX) \
    F(TEXTS, only, SB_PATH_MAX) \
    F(TEXTS, except, SB_PATH_MAX)

#define MERGE_DRAFT(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(TEXT, revision, SB_WORDS_MAX) \
    F(STRUCT, policy, policy_source)

#define MERGE_ITEM(F) \
    F(TEXT, path, SB_PATH_MAX) \
    F(ENUM, result, merge_names) \
    F(TEXT, reason, SB_WORDS_MAX)

#define LIST_HUNKS(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(TEXT, revision, SB_WORDS_MAX) \
    F(TEXT, checkpoint, SB_WORDS_MAX) \
    F(TEXTS, only, SB_PATH_MAX) \
    F(TEXTS, except, SB_PATH_MAX)

// `text` is as in a patch, from its @@ line on; with `more` it goes on in the next frame. Without an
// `id`, the hunk can be committed only with its whole file.
#define HUNK(F) \
    F(TEXT, id, SB_ID_MAX) \
    F(UINT, old_start, UINT32_MAX) \
    F(UINT, old_lines, UINT32_MAX) \
    F(UINT, new_start, UINT32_MAX) \
    F(UINT, new_lines, UINT32_MAX) \
    F(BYTES, text, SB_PIECE_MAX) \
    F(BOOL, more, )

#define READ_SIDE(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(TEXT, revision, SB_WORDS_MAX) \
    F(TEXT, checkpoint, SB_WORDS_MAX) \
    F(TEXT, path, SB_PATH_MAX) \
    F(BOOL, old, )

// Stored: how far a named draft's content has followed its change set.
#define LAYER_MARK(F) \
    F(UINT, checkpoint, UINT32_MAX) \
    F(TEXT, boot_id, SB_ID_MAX) \
    F(BOOL, mountable, )

#define SB_CHECKPOINTS_MESSAGES(M) \
    M(list_checkpoints, NAMES_DRAFT) \
    M(checkpoint_info, CHECKPOINT_INFO) \
    M(rewind_draft, REWIND_DRAFT) \
    M(drop_paths, DROP_PATHS) \
    M(merge_draft, MERGE_DRAFT) \
    M(merge_item, MERGE_ITEM) \
    M(list_hunks, LIST_HUNKS) \
    M(hunk, HUNK) \
    M(read_side, READ_SIDE) \
    M(layer_mark, LAYER_MARK)

// clang-format on
