#include "launcher/adapters/windows/places.h"

#include <stdlib.h>
#include <wchar.h>

#define VERBATIM L"\\\\?\\"

enum { PLACES_MAX = 256, LONGEST = 32768, VERBATIM_SIZE = 4 };

typedef struct {
    const wchar_t *path;   // without a final backslash, so a drive's root is "Z:"
    const wchar_t *device; // the same in the kernel's form, or NULL
} place;

static place places[PLACES_MAX];
static size_t count;
static wchar_t stand_in[MAX_PATH];

static size_t trimmed_size(const wchar_t *path)
{
    size_t size = wcslen(path);
    return size && path[size - 1] == L'\\' ? size - 1 : size;
}

static bool starts_with_directory(const wchar_t *path, const wchar_t *directory, size_t size)
{
    return wcslen(path) >= size && (!path[size] || path[size] == L'\\') &&
           CompareStringOrdinal(path, (int)size, directory, (int)size, TRUE) == CSTR_EQUAL;
}

// The caller frees it.
static wchar_t *device_path(HANDLE file, DWORD flags)
{
    DWORD capacity = GetFinalPathNameByHandleW(file, NULL, 0, flags | VOLUME_NAME_NT) + 1;
    wchar_t *path = calloc(capacity, sizeof *path);
    DWORD size = path ? GetFinalPathNameByHandleW(file, path, capacity, flags | VOLUME_NAME_NT) : 0;
    if (size && size < capacity)
        return path;
    free(path);
    return NULL;
}

static void add(wchar_t *path)
{
    HANDLE file = CreateFileW(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    places[count++] = (place){path, file == INVALID_HANDLE_VALUE ? NULL : device_path(file, 0)};
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    if (!*stand_in && wcslen(path) < MAX_PATH)
        wcscpy(stand_in, path);
    path[trimmed_size(path)] = 0;
}

void places_load(void)
{
    static wchar_t list[LONGEST];
    GetEnvironmentVariableW(L"" PLACES_VARIABLE, list, LONGEST);
    for (wchar_t *path = list, *end; *path && count < PLACES_MAX; path = end) {
        end = path + wcscspn(path, L";");
        if (*end)
            *end++ = 0;
        if (*path)
            add(path);
    }
}

bool places_lie_below(const wchar_t *path)
{
    if (wcsncmp(path, VERBATIM, VERBATIM_SIZE) == 0)
        path += VERBATIM_SIZE;
    size_t size = trimmed_size(path);
    for (size_t i = 0; size && i < count; i++)
        if (starts_with_directory(places[i].path, path, size) && places[i].path[size])
            return true;
    return false;
}

const wchar_t *places_stand_in(void)
{
    return stand_in;
}

static DWORD spell(const wchar_t *directory, const wchar_t *rest, wchar_t *path, DWORD capacity)
{
    if (!*rest && wcslen(directory) == 2)
        rest = L"\\";
    DWORD size = (DWORD)(VERBATIM_SIZE + wcslen(directory) + wcslen(rest));
    if (size >= capacity)
        return size + 1;
    wcscat(wcscat(wcscpy(path, VERBATIM), directory), rest);
    return size;
}

DWORD places_final_path(HANDLE file, wchar_t *path, DWORD capacity, DWORD flags)
{
    wchar_t *device = device_path(file, flags);
    DWORD size = 0;
    for (size_t i = 0; device && !size && i < count; i++) {
        size_t prefix = places[i].device ? trimmed_size(places[i].device) : 0;
        if (prefix && starts_with_directory(device, places[i].device, prefix))
            size = spell(places[i].path, device + prefix, path, capacity);
    }
    free(device);
    return size;
}
