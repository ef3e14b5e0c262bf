// denials.dll: refuses a program, and the adapter, what an AppContainer is reported to refuse.
#include "launcher/adapters/windows/imports.h"
#include "launcher/adapters/windows/places.h"

#include <string.h>
#include <wchar.h>

enum { TRIES_FOR_EVER = 77 };

static HANDLE denied(void)
{
    static int count;
    if (++count > 1000)
        TerminateProcess(GetCurrentProcess(), TRIES_FOR_EVER);
    SetLastError(ERROR_ACCESS_DENIED);
    return INVALID_HANDLE_VALUE;
}

static HANDLE WINAPI create_pipe(const wchar_t *path, DWORD a, DWORD b, DWORD c, DWORD d, DWORD e, DWORD f,
                                 void *g)
{
    return wcsstr(path, L"\\LOCAL\\") ? CreateNamedPipeW(path, a, b, c, d, e, f, g) : denied();
}

static HANDLE WINAPI create_pipe_narrow(const char *path, DWORD a, DWORD b, DWORD c, DWORD d, DWORD e,
                                        DWORD f, void *g)
{
    return strstr(path, "\\LOCAL\\") ? CreateNamedPipeA(path, a, b, c, d, e, f, g) : denied();
}

static HANDLE WINAPI create_file(const wchar_t *path, DWORD a, DWORD b, void *c, DWORD d, DWORD e, HANDLE f)
{
    bool is_nul = !_wcsicmp(path, L"nul") || !_wcsicmp(path, L"\\\\.\\nul");
    return is_nul || places_lie_below(path) ? denied() : CreateFileW(path, a, b, c, d, e, f);
}

// Windows would make the directory, and then refuse its use.
static BOOL WINAPI create_directory(const wchar_t *path, SECURITY_ATTRIBUTES *security)
{
    return security && security->lpSecurityDescriptor ? !denied() : CreateDirectoryW(path, NULL);
}

static DWORD WINAPI final_path(HANDLE file, wchar_t *path, DWORD capacity, DWORD flags)
{
    return flags & VOLUME_NAME_NT ? GetFinalPathNameByHandleW(file, path, capacity, flags) : !denied();
}

__declspec(dllexport) void deny(void)
{
    static const import_hook hooks[] = {{"CreateNamedPipeW", create_pipe},
                                        {"CreateNamedPipeA", create_pipe_narrow},
                                        {"CreateFileW", create_file},
                                        {"CreateDirectoryW", create_directory},
                                        {"GetFinalPathNameByHandleW", final_path},
                                        {0}};
    // Loaded now, and not yet at work, so that its own calls are refused too.
    wchar_t adapter[MAX_PATH];
    GetEnvironmentVariableW(L"ADAPTER", adapter, MAX_PATH);
    imports_redirect_in(LoadLibraryW(adapter), hooks);
    places_load();
    imports_redirect(hooks);
}

__declspec(dllexport) void *napi_register_module_v1(void *environment, void *exports)
{
    (void)environment;
    deny();
    return exports;
}
