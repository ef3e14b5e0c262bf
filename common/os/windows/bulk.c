// Only an administrator may flush a volume.
#include "common/os/bulk.h"

void os_bulk_prepare(void)
{
}

bool os_bulk_pays(os_dir dir, uint64_t entries, uint64_t bytes)
{
    (void)dir, (void)entries, (void)bytes;
    return false;
}

sb_error os_bulk_flush(os_dir dir)
{
    (void)dir;
    return error_new(SB_UNSUPPORTED, "a whole volume cannot be flushed");
}
