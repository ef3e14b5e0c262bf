// Linked into the launcher, which then takes the kernel's Landlock for that of Linux 5.19. It asks for no
// newer right, so the kernel enforces none.
#include <stdarg.h>
#include <stddef.h>
#include <sys/syscall.h>

enum { OLDEST_USABLE_ABI = 2 };

long __real_syscall(long number, ...);

long __wrap_syscall(long number, ...)
{
    long with[6];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < sizeof with / sizeof *with; i++)
        with[i] = va_arg(rest, long);
    va_end(rest);
    if (number == SYS_landlock_create_ruleset && !with[0])
        return OLDEST_USABLE_ABI;
    return __real_syscall(number, with[0], with[1], with[2], with[3], with[4], with[5]);
}
