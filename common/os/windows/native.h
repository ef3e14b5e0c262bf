// Shared by the Windows back ends. An os_handle is a HANDLE, and OS_NONE is INVALID_HANDLE_VALUE.
#pragma once

#include "common/os/system.h"

#include <windows.h>

// The failure that GetLastError describes. The operation is a verb, and completes "cannot ...".
SB_RESULT windows_error(const char *operation, const char *path) __attribute__((returns_nonnull));

#define WINDOWS_TRY(succeeded, operation, path)    \
    do {                                           \
        if (!(succeeded))                          \
            return windows_error(operation, path); \
    } while (0)

static inline HANDLE windows_handle(os_handle handle)
{
    return (HANDLE)handle; // NOLINT(performance-no-int-to-ptr)
}

// Stores a handle that a call has just returned, whichever value that call fails with.
static inline SB_RESULT windows_opened(HANDLE opened, const char *path, os_handle *handle)
{
    *handle = opened ? (os_handle)opened : OS_NONE;
    return *handle == OS_NONE ? windows_error("open", path) : SB_OK;
}

// Leaves NULL behind, and accepts that and INVALID_HANDLE_VALUE. GetLastError stays as it was.
void windows_close(HANDLE *handle);
#define WINDOWS_SCOPED __attribute__((cleanup(windows_close)))

// The caller's. It lives as long as the process.
PSID windows_user_sid(void);

// ---- text.c

// UTF-8, but for a lone surrogate, which takes three bytes as in WTF-8: so any name round-trips.
// Other bytes become U+FFFD.
wchar_t *windows_wide(sb_arena *arena, const char *text);
wchar_t *windows_wide_bytes(sb_arena *arena, sb_bytes text, size_t *count);
// SIZE_MAX counts up to the NUL.
char *windows_text(sb_arena *arena, const wchar_t *wide, size_t count);
// Adds an argument to a command line, so that the C runtime reads it back unchanged.
void windows_quote(sb_buffer *line, const char *argument);

// ---- names.c

// With backslashes.
wchar_t *windows_dos_path(sb_arena *arena, const char *path);
// Absolute, after \\?\, which lifts the limit of 260 characters.
wchar_t *windows_long_path(sb_arena *arena, const char *path);
char *windows_portable_path(sb_arena *arena, const wchar_t *path);

// ---- open.c

// Where the open file or directory is now, with links, short names and substituted drives resolved.
SB_RESULT windows_final_path(sb_arena *arena, os_handle handle, const char **path);
