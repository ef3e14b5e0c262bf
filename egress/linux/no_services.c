// Parts of c-ares that we never call look up services by these. The C library's would load shared objects,
// and the linker warns of that in a static executable.
#include <errno.h>
#include <stddef.h>

void *getservbyname(void);
int getservbyport_r(void);

void *getservbyname(void)
{
    return NULL;
}

int getservbyport_r(void)
{
    return ENOENT;
}
