#include "common/os/names.h"

#include "common/base/text.h"
#include "common/os/windows/nt.h"
#include "common/os/windows/open.h"

#include <string.h>

enum { NAME_UNITS_MAX = 255 };

static bool has_drive(const char *path)
{
    return (*path | 0x20) >= 'a' && (*path | 0x20) <= 'z' && path[1] == ':';
}

// A network path counts as absolute, so that it is refused as what it is.
size_t os_root_size(const char *path)
{
    return has_drive(path) && path[2] == '/' ? 3 : text_starts_with(path, "//") ? 2 : 0;
}

static char *respelled(char *path)
{
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    if (text_starts_with(path, "//?/UNC/")) {
        path += strlen("//?/UN");
        *path = '/';
    } else if (text_starts_with(path, "//?/") && has_drive(path + 4)) {
        path += 4;
    }
    if (has_drive(path))
        *path &= ~0x20;
    return path;
}

char *windows_portable_path(sb_arena *arena, const wchar_t *path)
{
    return respelled(windows_text(arena, path, SIZE_MAX));
}

wchar_t *windows_dos_path(sb_arena *arena, const char *path)
{
    wchar_t *wide = windows_wide(arena, path);
    for (wchar_t *at = wide; (at = wcschr(at, '/'));)
        *at = '\\';
    return wide;
}

static const char *full_path(sb_arena *arena, const char *path)
{
    const wchar_t *given = windows_dos_path(arena, path);
    DWORD room = GetFullPathNameW(given, 0, NULL, NULL);
    wchar_t *full = SB_NEW(arena, wchar_t, room + 1);
    DWORD count = GetFullPathNameW(given, room, full, NULL);
    return count && count < room ? windows_portable_path(arena, full) : path;
}

// `\x` and `C:x` depend on the current drive and on that drive's directory.
const char *os_path_from_user(sb_arena *arena, const char *path)
{
    const char *portable = respelled(arena_text(arena, path));
    bool half_absolute = !os_root_size(portable) && (*portable == '/' || has_drive(portable));
    return half_absolute ? full_path(arena, portable) : portable;
}

wchar_t *windows_long_path(sb_arena *arena, const char *path)
{
    const char *full = full_path(arena, path);
    if (has_drive(full))
        return windows_dos_path(arena, arena_format(arena, "//?/%s", full));
    bool is_share = os_root_size(full) && full[2] != '.' && full[2] != '?';
    return windows_dos_path(arena, is_share ? arena_format(arena, "//?/UNC%s", full + 1) : full);
}

const char *names_unstorable(const char *name, size_t size)
{
    bool plain = size <= NAME_UNITS_MAX;
    for (size_t i = 0; i < size; i++) {
        if (name[i] == ':')
            return "names a stream or a drive";
        if ((uint8_t)name[i] < ' ' || strchr("\\/*?\"<>|", name[i]))
            return "has a character that Windows forbids";
        plain &= (uint8_t)name[i] < 0x80;
    }
    if (plain)
        return NULL;
    SB_SCOPED_ARENA arena = {0};
    sb_bytes bytes = {(const uint8_t *)name, size};
    size_t count;
    const wchar_t *wide = windows_wide_bytes(&arena, bytes, &count);
    if (count > NAME_UNITS_MAX)
        return "is longer than 255 characters";
    return bytes_equal(bytes, bytes_of(windows_text(&arena, wide, count))) ? NULL : "is not Unicode text";
}

// Before Windows 11 an extension, and spaces before it, make no difference.
static bool is_device(const char *name, size_t size)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$"};
    const char *dot = memchr(name, '.', size);
    size = dot ? (size_t)(dot - name) : size;
    while (size && name[size - 1] == ' ')
        size--;
    for (size_t i = 0; i < SB_COUNT(devices); i++)
        if (size == strlen(devices[i]) && _strnicmp(name, devices[i], size) == 0)
            return true;
    if (size < 4 || (_strnicmp(name, "com", 3) != 0 && _strnicmp(name, "lpt", 3) != 0))
        return false;
    bool superscript = size == 5 && name[3] == '\xc2' && strchr("\xb9\xb2\xb3", name[4]);
    return superscript || (size == 4 && name[3] >= '1' && name[3] <= '9');
}

const char *os_name_flaw(const char *name, size_t size)
{
    const char *flaw = names_unstorable(name, size);
    if (flaw || !size)
        return flaw;
    if (name[size - 1] == '.' || name[size - 1] == ' ')
        return "ends in a dot or a space, which Windows drops";
    return is_device(name, size) ? "is a device's on Windows" : NULL;
}

// NTFS compares names in upper case. ASCII goes to lower case, which built-in patterns are written in.
const char *os_fold_case(sb_arena *arena, const char *text)
{
    const char *at = text;
    while (*at > 0 && (*at < 'A' || *at > 'Z'))
        at++;
    if (!*at)
        return text;
    wchar_t *wide = windows_wide(arena, text);
    for (wchar_t *unit = wide; *unit; unit++) {
        *unit = RtlUpcaseUnicodeChar(*unit);
        *unit |= *unit >= 'A' && *unit <= 'Z' ? 0x20 : 0;
    }
    return windows_text(arena, wide, SIZE_MAX);
}
