#include "tests/faults/inject.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

void *inject_map(const char *path, size_t size)
{
    OS_SCOPED os_file file = open(path, O_RDWR);
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, (int)file, 0);
    if (mapped == MAP_FAILED)
        __builtin_trap();
    return mapped;
}

// The role's seccomp filter forbids signals.
void inject_death(int code)
{
    _exit(code);
}

// glibc passes constructors the arguments.
__attribute__((constructor)) static void begin(int argc, char **argv)
{
    inject_begin(argc, argv);
}
