// What a host knows of its caller.
#include "common/os/process.h"

#include "common/os/dir.h"
#include "common/os/names.h"
#include "common/os/stream.h"
#include "common/os/windows/console.h"
#include "common/os/windows/inherited.h"
#include "common/os/windows/native.h"

#include <userenv.h>

enum { LONGEST_TEXT = 32768 };

void os_prepare_host(void)
{
    inherited_prepare(3);
    console_prepare_output(os_inherited(1));
    console_prepare_output(os_inherited(2));
}

sb_error os_own_path(sb_arena *arena, const char **path)
{
    wchar_t wide[LONGEST_TEXT];
    WINDOWS_TRY(GetModuleFileNameW(NULL, wide, SB_COUNT(wide)), "find", "this program");
    return os_resolve(arena, windows_portable_path(arena, wide), path);
}

sb_error os_current_dir(sb_arena *arena, const char **path)
{
    wchar_t wide[LONGEST_TEXT];
    WINDOWS_TRY(GetCurrentDirectoryW(SB_COUNT(wide), wide), "find", "the current directory");
    *path = windows_portable_path(arena, wide);
    // As elsewhere, it is the real path. One that cannot be resolved is refused where it is used.
    sb_ignore(os_resolve(arena, *path, path));
    return SB_OK;
}

const char *os_variable(const char *name)
{
    static SRWLOCK guard = SRWLOCK_INIT;
    static sb_arena lasting;
    SB_SCOPED_ARENA arena = {0};
    wchar_t wide[LONGEST_TEXT];
    DWORD count = GetEnvironmentVariableW(windows_wide(&arena, name), wide, SB_COUNT(wide));
    AcquireSRWLockExclusive(&guard);
    const char *value = count && count < SB_COUNT(wide) ? windows_text(&lasting, wide, count) : NULL;
    ReleaseSRWLockExclusive(&guard);
    return value;
}

// Names that start with `=` are the current directories of drives.
sb_texts os_environment(sb_arena *arena)
{
    sb_texts variables = {0};
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *each = block; each && *each; each += wcslen(each) + 1)
        if (*each != '=')
            SB_PUSH(arena, &variables, windows_text(arena, each, SIZE_MAX));
    FreeEnvironmentStringsW(block);
    return variables;
}

// In the order in which Node looks, so that both hosts find one state root.
const char *os_account_home(sb_arena *arena)
{
    const char *profile = os_variable("USERPROFILE");
    if (profile && os_root_size(os_path_from_user(arena, profile)))
        return os_path_from_user(arena, profile);
    WINDOWS_SCOPED HANDLE token = NULL;
    wchar_t wide[MAX_PATH];
    DWORD room = SB_COUNT(wide);
    bool found = OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
                 GetUserProfileDirectoryW(token, wide, &room);
    return found ? windows_portable_path(arena, wide) : NULL;
}
