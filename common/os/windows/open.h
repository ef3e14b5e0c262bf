// From names to handles, one component at a time and never through a reparse point.
//
// A name finds only the entry that is spelled exactly so. NTFS would also answer to another case and to an
// 8.3 alias, and then a path could be judged under one name and opened under another.
#pragma once

#include "common/os/dir.h"
#include "common/os/windows/nt.h"

enum { OPEN_DIRECTORY = FILE_LIST_DIRECTORY | FILE_TRAVERSE };

typedef struct {
    ACCESS_MASK access; // besides reading the attributes
    ULONG options;
    ULONG disposition; // FILE_OPEN unless given
    ULONG unshared;    // what others may not do meanwhile
    const void *security;
} open_order;

// One call, with no checks. An empty name opens the same file again.
NTSTATUS open_native(os_handle root, const wchar_t *name, open_order order, os_handle *opened);

// Opens what exists. The path is absolute, or relative to `dir`. Only with FILE_DIRECTORY_FILE or
// FILE_NON_DIRECTORY_FILE is a reparse point at its end refused; otherwise that itself is opened.
SB_RESULT open_existing(os_dir dir, const char *path, open_order order, os_handle *opened);
// The name of an entry that is about to be made.
SB_RESULT open_new_name(sb_arena *arena, const char *name, const wchar_t **wide);
// Follows links, as the caller's own paths do.
SB_RESULT open_callers_path(const char *path, ACCESS_MASK access, os_handle *opened);
// How the entry that answers to this name is spelled; NULL if there is none.
SB_RESULT open_look_up(sb_arena *arena, os_dir dir, const char *name, const char **stored, os_kind *kind);
// The same, with all that the directory says of it.
SB_RESULT open_find(sb_arena *arena, os_dir dir, const char *name, const char **stored,
                    FILE_ID_FULL_DIR_INFORMATION *entry);

// Zero leaves a field alone. The handle needs no right to write.
NTSTATUS open_set_basic(os_handle handle, FILE_BASIC_INFORMATION basic);
os_kind open_kind(ULONG attributes);

// ---- names.c

// Why NTFS cannot have an entry of this name, or NULL.
const char *names_unstorable(const char *name, size_t size);

// ---- volume.c

// SB_UNSUPPORTED unless the handle is on a local NTFS volume.
SB_RESULT volume_check(os_handle handle);

// ---- attributes.c

// For a directory that only the caller and the system may use.
const void *attributes_private(sb_arena *arena);
