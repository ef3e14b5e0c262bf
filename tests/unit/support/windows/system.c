#include "tests/unit/support/system.h"

#include "common/base/digest.h"
#include "common/os/windows/open.h"
#include "common/paths/path.h"

const char *system_enter_new_directory(void)
{
    wchar_t temporary[MAX_PATH + 1];
    cr_assert(GetTempPathW(SB_COUNT(temporary), temporary));
    const char *made = arena_format(&fixture_arena, "%sysb-unit-%s",
                                    windows_portable_path(&fixture_arena, temporary), id_new(&fixture_arena));
    system_make_directory(made);
    cr_assert(SetCurrentDirectoryW(windows_dos_path(&fixture_arena, made)));
    return made;
}

// Nobody can remove a current directory, nor under Wine anything else that is open.
bool system_leave_directory(void)
{
    cr_assert(
        SetCurrentDirectoryW(windows_dos_path(&fixture_arena, path_parent(&fixture_arena, fixture_path))));
    return false;
}

void system_make_directory(const char *path)
{
    cr_assert(CreateDirectoryW(windows_long_path(&fixture_arena, path), NULL), "cannot create %s", path);
}

os_handle system_open(const char *path)
{
    os_handle handle;
    return open_callers_path(path, GENERIC_READ, &handle) ? OS_NONE : handle;
}

// An administrator too is bound by the read-only attribute.
void fixture_drop_root(void)
{
}

// Wine does not count them.
size_t fixture_open_handles(void)
{
    size_t count = 0;
    DWORD flags;
    for (os_handle each = 4; each < 4096; each += 4)
        count += GetHandleInformation(windows_handle(each), &flags) != 0;
    return count;
}

// In a test, a role that serves on another thread would free the failures that the test is looking at.
void __wrap_errors_release(void)
{
}
