#include "common/os/bulk.h"

#include "common/os/file.h"
#include "common/os/linux/native.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>

// About what a disk writes in the time that one file's own flush takes.
#define BYTES_PER_FLUSH (128 * SB_KIB)

static os_file figures = OS_NONE;

void os_bulk_prepare(void)
{
    figures = open("/proc/meminfo", O_RDONLY | O_CLOEXEC);
}

static uint64_t bytes_in(const char *text, const char *label)
{
    const char *line = strstr(text, label);
    return line ? strtoull(line + strlen(label), NULL, 10) * SB_KIB : UINT64_MAX / 2;
}

// Others, such as FUSE, may report success without having asked the disk.
static bool flushes_whole(os_dir dir)
{
    struct statfs volume;
    return fstatfs(dir, &volume) == 0 &&
           (volume.f_type == EXT4_SUPER_MAGIC || volume.f_type == XFS_SUPER_MAGIC ||
            volume.f_type == BTRFS_SUPER_MAGIC);
}

bool os_bulk_pays(os_dir dir, uint64_t entries, uint64_t bytes)
{
    char text[2048] = {0};
    if (entries < OS_BULK_MIN || !flushes_whole(dir) || pread(figures, text, sizeof text - 1, 0) <= 0)
        return false;
    return bytes_in(text, "\nDirty:") + bytes_in(text, "\nWriteback:") <= bytes + entries * BYTES_PER_FLUSH;
}

sb_error os_bulk_flush(os_dir dir)
{
    LINUX_TRY(syncfs(dir), "flush", "to the disk");
    // Without a journal, ext4 writes its metadata after it has emptied the disk's cache.
    return os_flush(dir);
}
