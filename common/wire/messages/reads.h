// Reads of the workspace, or of a named draft over it, for the host's file tools.
#pragma once

#include "common/wire/messages/base.h"

// clang-format off

#define WORKSPACE_IDENTITY(F) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(TEXT, path, SB_PATH_MAX)

// The path is bytes, so that one with a NUL gets an error and does not end the channel.
#define READ_REQUEST(F) \
    F(STRUCT, policy, policy_source) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(BYTES, path, SB_ARGUMENT_MAX) \
    F(TEXT, draft, SB_WORDS_MAX)

#define FILE_PIECE(F) \
    F(BYTES, data, SB_PIECE_MAX)

#define DIRECTORY_ENTRY(F) \
    F(TEXT, name, SB_PATH_MAX) \
    F(ENUM, kind, kind_names)

#define SB_READS_MESSAGES(M) \
    M(identify_workspace, NO_FIELDS) \
    M(workspace_identity, WORKSPACE_IDENTITY) \
    M(read_file, READ_REQUEST) \
    M(stat_path, READ_REQUEST) \
    M(list_directory, READ_REQUEST) \
    M(file_piece, FILE_PIECE) \
    M(directory_entry, DIRECTORY_ENTRY)

// clang-format on
