// Drafts, their change sets and their diffs.
#pragma once

#include "common/wire/messages/base.h"

enum { OP_CREATE, OP_UPDATE, OP_DELETE };
// What made a checkpoint.
enum { CAUSE_RUN, CAUSE_COMMIT, CAUSE_MERGE, CAUSE_DROP, CAUSE_REWIND, CAUSE_POLICY };
extern const char *const op_names[], *const cause_names[];

// clang-format off

// An empty name means the workspace's only draft.
#define NAMES_DRAFT(F) \
    F(TEXT, draft, SB_WORDS_MAX)

#define LIST_CHANGES(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(TEXT, checkpoint, SB_WORDS_MAX) \
    F(TEXTS, only, SB_PATH_MAX) \
    F(TEXTS, except, SB_PATH_MAX)

// `keep_view`: if the run changed nothing, it stays as a `spare` for the next plan that is made ahead.
#define SEAL_DRAFT(F) \
    F(STRUCT, result, run_result) \
    F(BOOL, keep_view, )

// `stored_bytes`: of a named draft's files, with those that only its checkpoints need.
#define DRAFT_INFO(F) \
    F(TEXT, id, SB_ID_MAX) \
    F(TEXT, revision, SB_ID_MAX) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, workspace, SB_PATH_MAX) \
    F(TIME, created, ) \
    F(TEXT, command, SB_COMMAND_MAX) \
    F(UINT, exit_code, 255) \
    F(UINT, changes, UINT32_MAX) \
    F(UINT, deletions, UINT32_MAX) \
    F(UINT, held, UINT32_MAX) \
    F(TEXTS, notes, SB_WORDS_MAX) \
    F(BOOL, damaged, ) \
    F(BOOL, named, ) \
    F(UINT, checkpoint, UINT32_MAX) \
    F(UINT, stored_bytes, SB_ANY)

// From `binary` on, see common/review/review.h.
#define CHANGE_INFO(F) \
    F(TEXT, path, SB_PATH_MAX) \
    F(ENUM, op, op_names) \
    F(ENUM, kind, kind_names) \
    F(BOOL, held, ) \
    F(BOOL, hidden, ) \
    F(BOOL, denied, ) \
    F(BOOL, ignored, ) \
    F(BOOL, hard_linked, ) \
    F(ENUM, old_kind, kind_names) \
    F(UINT, old_mode, 07777) \
    F(UINT, mode, 07777) \
    F(UINT, size, INT64_MAX) \
    F(BOOL, binary, ) \
    F(TEXT, renamed_from, SB_PATH_MAX) \
    F(TEXT, renamed_to, SB_PATH_MAX) \
    F(UINT, similarity, 100) \
    F(TEXT, fold, SB_PATH_MAX) \
    F(TEXT, fold_summary, SB_WORDS_MAX)

#define FILE_STAT(F) \
    F(STRUCT, change, change_info) \
    F(UINT, added, UINT32_MAX) \
    F(UINT, removed, UINT32_MAX) \
    F(UINT, old_size, INT64_MAX)

// `brief_binary`: it is for a person. `stat`: file_stat frames in place of a patch. `all`: nothing is folded.
#define SHOW_DIFF(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(BOOL, brief_binary, ) \
    F(BOOL, stat, ) \
    F(BOOL, all, ) \
    F(TEXTS, only, SB_PATH_MAX) \
    F(TEXTS, except, SB_PATH_MAX) \
    F(TEXT, checkpoint, SB_WORDS_MAX)

#define PATCH_PIECE(F) \
    F(BYTES, text, SB_PIECE_MAX)

// Stored: a change set is one draft_header, then its changes in tree order. Each later checkpoint adds
// the changes that it alters, then a draft_header. `durable`: the last earlier one that was flushed.
// `affected`: how many paths it gave another outcome, or took out of the draft.
#define DRAFT_HEADER(F) \
    F(STRUCT, info, draft_info) \
    F(STRUCT, owner, owner) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(TEXT, git_root_id, SB_ID_MAX) \
    F(TEXT, boot_id, SB_ID_MAX) \
    F(STRUCT, policy, policy) \
    F(ENUM, cause, cause_names) \
    F(TIME, time, ) \
    F(TEXT, transaction, SB_ID_MAX) \
    F(UINT, durable, UINT32_MAX) \
    F(UINT, affected, UINT32_MAX) \
    F(TEXT, summary, SB_COMMAND_MAX)

// `stale`: the baseline was gone before the run ended. `baseline_end`: where its bytes end in the
// draft's baselines file, if they were kept. `version` names its new file, and `old_version` the one that
// it takes the place of. `leaves`: the path is no longer in the draft. `withheld`: a later policy hides it.
// `stand_in`: `before` describes what the run was shown in place of a hidden file.
#define CHANGE(F) \
    F(TEXT, path, SB_PATH_MAX) \
    F(STRUCT, before, file_state) \
    F(STRUCT, after, file_state) \
    F(UINT, parent_inode, SB_ANY) \
    F(INT, parent_birth, ) \
    F(UINT, baseline_end, INT64_MAX) \
    F(BOOL, stale, ) \
    F(BOOL, held, ) \
    F(BOOL, hidden, ) \
    F(BOOL, denied, ) \
    F(BOOL, ignored, ) \
    F(UINT, version, SB_ANY) \
    F(UINT, old_version, SB_ANY) \
    F(BOOL, leaves, ) \
    F(BOOL, withheld, ) \
    F(BOOL, stand_in, )

#define SB_DRAFTS_MESSAGES(M) \
    M(seal_draft, SEAL_DRAFT) \
    M(keep_draft, NAMES_DRAFT) \
    M(list_drafts, NO_FIELDS) \
    M(list_changes, LIST_CHANGES) \
    M(discard_draft, NAMES_DRAFT) \
    M(draft_info, DRAFT_INFO) \
    M(change_info, CHANGE_INFO) \
    M(file_stat, FILE_STAT) \
    M(show_diff, SHOW_DIFF) \
    M(patch_piece, PATCH_PIECE) \
    M(draft_header, DRAFT_HEADER) \
    M(change, CHANGE)

// clang-format on
