#include "common/os/windows/native.h"
#include "tests/faults/inject.h"

void *inject_map(const char *path, size_t size)
{
    SB_SCOPED_ARENA arena = {0};
    WINDOWS_SCOPED HANDLE file =
        CreateFileW(windows_long_path(&arena, path), GENERIC_READ | GENERIC_WRITE,
                    FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    WINDOWS_SCOPED HANDLE section = CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, 0, NULL);
    void *mapped = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, size);
    if (!mapped)
        __builtin_trap();
    return mapped;
}

void inject_death(int code)
{
    TerminateProcess(GetCurrentProcess(), (UINT)code);
    __builtin_trap();
}

int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv)
{
    inject_begin(argc, argv);
    return __real_main(argc, argv);
}
