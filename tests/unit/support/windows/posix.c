#include "tests/unit/support/windows/posix.h"
#include "common/os/windows/native.h"
#include "tests/unit/support/fixture.h"

#include <string.h>

static const wchar_t *native(const char *path)
{
    return windows_long_path(&fixture_arena, path);
}

int posix_rename(const char *from, const char *to)
{
    return MoveFileExW(native(from), native(to), MOVEFILE_REPLACE_EXISTING) ? 0 : -1;
}

int link(const char *from, const char *to)
{
    return CreateHardLinkW(native(to), native(from), NULL) ? 0 : -1;
}

int setenv(const char *name, const char *value, int replace)
{
    (void)replace;
    const wchar_t *wide = value ? windows_wide(&fixture_arena, value) : NULL;
    return SetEnvironmentVariableW(windows_wide(&fixture_arena, name), wide) ? 0 : -1;
}

int unsetenv(const char *name)
{
    return setenv(name, NULL, true);
}

char *strsep(char **rest, const char *separators)
{
    char *word = *rest, *end = strpbrk(word, separators);
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = 0;
    return word;
}

int symlink(const char *target, const char *path)
{
    (void)target, (void)path;
    cr_skip_test("it needs a symlink");
    return -1;
}

char *mkdtemp(char *pattern)
{
    cr_skip_test("it needs a Unix directory like %s", pattern);
    return NULL;
}
