// adapter.dll: makes Node and Python work in an AppContainer. Where Windows refuses a call that they
// take for granted, it asks for something that the container may have. It grants no right.
#include "launcher/adapters/windows/imports.h"
#include "launcher/adapters/windows/places.h"

#include <wchar.h>

// "\\.\pipe\" and a name of up to 256 characters.
enum { PIPE_PREFIX_SIZE = 9, PIPE_PATH_MAX = 280 };

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

static bool was_denied(HANDLE handle)
{
    return handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_ACCESS_DENIED;
}

static bool is_device_path(const wchar_t *path)
{
    return wcsncmp(path, L"\\\\.\\", 4) == 0 || wcsncmp(path, L"\\\\?\\", 4) == 0;
}

// A container can create pipes only below LOCAL. Before 1.53, libuv takes the refusal for a name that is
// in use, and tries others for ever.
static bool make_local(const wchar_t *path, wchar_t local[PIPE_PATH_MAX])
{
    static const wchar_t prefix[] = L"\\\\.\\pipe\\LOCAL\\";
    if (!path || !is_device_path(path) || _wcsnicmp(path + 4, L"pipe\\", 5) != 0)
        return false;
    const wchar_t *name = path + PIPE_PREFIX_SIZE;
    if (_wcsnicmp(name, L"LOCAL\\", 6) == 0 || wcslen(prefix) + wcslen(name) >= PIPE_PATH_MAX)
        return false;
    wcscat(wcscpy(local, prefix), name);
    return true;
}

static HANDLE WINAPI create_pipe(const wchar_t *path, DWORD open_mode, DWORD pipe_mode, DWORD instances,
                                 DWORD out_size, DWORD in_size, DWORD timeout, SECURITY_ATTRIBUTES *security)
{
    wchar_t local[PIPE_PATH_MAX];
    HANDLE pipe =
        CreateNamedPipeW(path, open_mode, pipe_mode, instances, out_size, in_size, timeout, security);
    if (!was_denied(pipe) || !make_local(path, local))
        return pipe;
    return CreateNamedPipeW(local, open_mode, pipe_mode, instances, out_size, in_size, timeout, security);
}

static BOOL WINAPI wait_for_pipe(const wchar_t *path, DWORD timeout)
{
    wchar_t local[PIPE_PATH_MAX];
    return WaitNamedPipeW(path, timeout) ||
           (GetLastError() != ERROR_SEM_TIMEOUT && make_local(path, local) && WaitNamedPipeW(local, timeout));
}

// A file of its own that vanishes: it reads as empty, and nobody sees what is written.
static HANDLE open_in_place_of_nul(DWORD access, SECURITY_ATTRIBUTES *security)
{
    wchar_t directory[MAX_PATH], path[MAX_PATH];
    if (!GetTempPathW(MAX_PATH, directory) || !GetTempFileNameW(directory, L"nul", 0, path)) {
        SetLastError(ERROR_ACCESS_DENIED);
        return INVALID_HANDLE_VALUE;
    }
    return CreateFileW(path, access, SHARE_ALL, security, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE, NULL);
}

static HANDLE WINAPI create_file(const wchar_t *path, DWORD access, DWORD sharing,
                                 SECURITY_ATTRIBUTES *security, DWORD disposition, DWORD flags, HANDLE model)
{
    wchar_t local[PIPE_PATH_MAX];
    HANDLE file = CreateFileW(path, access, sharing, security, disposition, flags, model);
    DWORD outcome = GetLastError();
    bool denied = was_denied(file), missing = file == INVALID_HANDLE_VALUE && outcome == ERROR_FILE_NOT_FOUND;
    if ((denied || missing) && make_local(path, local))
        return CreateFileW(local, access, sharing, security, disposition, flags, model);
    if (denied && _wcsicmp(is_device_path(path) ? path + 4 : path, L"nul") == 0)
        return open_in_place_of_nul(access, security);
    // Before Node loads a module it examines each directory above it, from C:\ down.
    if (denied && !(access & ~(FILE_READ_ATTRIBUTES | SYNCHRONIZE)) && places_lie_below(path))
        return CreateFileW(places_stand_in(), access, SHARE_ALL, security, OPEN_EXISTING, flags, NULL);
    SetLastError(outcome);
    return file;
}

// Since 3.12.4, Python gives mkdir(0o700) an access list without the container, which locks it out. All
// that a run can write is private already.
static BOOL WINAPI create_directory(const wchar_t *path, SECURITY_ATTRIBUTES *security)
{
    (void)security;
    return CreateDirectoryW(path, NULL);
}

static bool widen(const char *path, wchar_t wide[PIPE_PATH_MAX])
{
    return path && MultiByteToWideChar(CP_ACP, 0, path, -1, wide, PIPE_PATH_MAX);
}

static HANDLE WINAPI create_pipe_narrow(const char *path, DWORD open_mode, DWORD pipe_mode, DWORD instances,
                                        DWORD out_size, DWORD in_size, DWORD timeout,
                                        SECURITY_ATTRIBUTES *security)
{
    wchar_t wide[PIPE_PATH_MAX];
    return widen(path, wide)
               ? create_pipe(wide, open_mode, pipe_mode, instances, out_size, in_size, timeout, security)
               : CreateNamedPipeA(path, open_mode, pipe_mode, instances, out_size, in_size, timeout,
                                  security);
}

static HANDLE WINAPI create_file_narrow(const char *path, DWORD access, DWORD sharing,
                                        SECURITY_ATTRIBUTES *security, DWORD disposition, DWORD flags,
                                        HANDLE model)
{
    wchar_t wide[PIPE_PATH_MAX];
    return widen(path, wide) ? create_file(wide, access, sharing, security, disposition, flags, model)
                             : CreateFileA(path, access, sharing, security, disposition, flags, model);
}

// The DOS form needs the mount manager, which a container cannot open. It would also bypass the run's drives.
static DWORD WINAPI final_path(HANDLE file, wchar_t *path, DWORD capacity, DWORD flags)
{
    bool dos_form = !(flags & (VOLUME_NAME_GUID | VOLUME_NAME_NT | VOLUME_NAME_NONE));
    DWORD size = dos_form ? places_final_path(file, path, capacity, flags) : 0;
    return size ? size : GetFinalPathNameByHandleW(file, path, capacity, flags);
}

static BOOL CALLBACK install(INIT_ONCE *once, void *argument, void **result)
{
    static const import_hook hooks[] = {
        {"CreateNamedPipeW", create_pipe},         {"CreateNamedPipeA", create_pipe_narrow},
        {"WaitNamedPipeW", wait_for_pipe},         {"CreateFileW", create_file},
        {"CreateFileA", create_file_narrow},       {"CreateDirectoryW", create_directory},
        {"GetFinalPathNameByHandleW", final_path}, {0}};
    (void)once, (void)argument, (void)result;
    // Node unloads an addon with the worker thread that loaded it.
    HMODULE self;
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                            (const wchar_t *)hooks, &self))
        return FALSE;
    places_load();
    imports_redirect(hooks);
    return TRUE;
}

__declspec(dllexport) void adapt(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, install, NULL, NULL);
}

// What makes it an addon for every version of Node.
__declspec(dllexport) void *napi_register_module_v1(void *environment, void *exports)
{
    (void)environment;
    adapt();
    return exports;
}
