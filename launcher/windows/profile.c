#include "launcher/windows/profile.h"

#include "launcher/windows/mutex.h"

#include <userenv.h>

enum { DELETE_ATTEMPTS = 5, DELETE_PAUSE_MS = 20 };

// Wine links these functions and crashes in them, so they are looked up.
#define FIND(function) ((__typeof__(function) *)find(#function))

static void *find(const char *name)
{
    HMODULE library = LoadLibraryExW(L"userenv.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return library ? (void *)GetProcAddress(library, name) : NULL;
}

sb_error profile_check_system(void)
{
    if (GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version"))
        return error_remedy(error_new(SB_ISOLATION, "this is Wine, which has no AppContainer"),
                            "Use Windows itself, or the Linux build.");
    if (!FIND(CreateAppContainerProfile) || !FIND(DeleteAppContainerProfile))
        return error_remedy(error_new(SB_ISOLATION, "this Windows has no AppContainer"),
                            "Use Windows 10 version 1809 or later.");
    return SB_OK;
}

static SB_RESULT failure_of(HRESULT result, const char *operation)
{
    SetLastError(HRESULT_FACILITY(result) == FACILITY_WIN32 ? HRESULT_CODE(result) : (DWORD)result);
    return windows_error(operation, PROFILE_WORDS);
}

// Windows does not serialise these calls itself: at the same time, they can damage its list of profiles.
sb_error profile_create(sb_arena *arena, const char *name, PSID *sid)
{
    SCOPED_MUTEX mutex = NULL;
    SB_TRY(profile_check_system());
    SB_TRY(mutex_take("profiles", &mutex));
    PSID created = NULL;
    HRESULT result = FIND(CreateAppContainerProfile)(windows_wide(arena, name), L"YCode Sandbox",
                                                     L"One run of a command", NULL, 0, &created);
    if (FAILED(result))
        return failure_of(result, "create");
    *sid = arena_copy(arena, created, GetLengthSid(created));
    FreeSid(created);
    return SB_OK;
}

// After a failure the profile's state is undefined, and the call has to be repeated.
sb_error profile_delete(const char *name)
{
    SB_SCOPED_ARENA arena = {0};
    SCOPED_MUTEX mutex = NULL;
    SB_TRY(profile_check_system());
    SB_TRY(mutex_take("profiles", &mutex));
    for (DWORD attempt = 1;; attempt++) {
        HRESULT result = FIND(DeleteAppContainerProfile)(windows_wide(&arena, name));
        if (SUCCEEDED(result))
            return SB_OK;
        if (attempt == DELETE_ATTEMPTS)
            return failure_of(result, "delete");
        Sleep(DELETE_PAUSE_MS * attempt);
    }
}
