#include "common/os/file.h"

#include "common/os/linux/native.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

enum { SAFE_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NOCTTY };

sb_error os_open_file(os_dir dir, const char *name, os_file *file, os_status *status)
{
    // Without O_NONBLOCK, a FIFO that took the file's place would hang us.
    OS_SCOPED os_file opened = openat(dir, name, O_RDONLY | O_NONBLOCK | SAFE_FLAGS);
    if (opened == OS_NONE && errno != ENXIO)
        return linux_error("open", name);
    if (opened != OS_NONE)
        SB_TRY(os_status_of(opened, status));
    if (opened == OS_NONE || status->kind != OS_FILE)
        return error_native(SB_NOT_FOUND, "open", name, 0, "Not a regular file");
    *file = os_take(&opened);
    return SB_OK;
}

sb_error os_create_file(os_dir dir, const char *name, os_file *file)
{
    *file = openat(dir, name, O_RDWR | O_CREAT | O_EXCL | SAFE_FLAGS, 0600);
    LINUX_TRY(*file, "create", name);
    return SB_OK;
}

sb_error os_open_or_create(os_dir dir, const char *name, os_file *file)
{
    return linux_opened(openat(dir, name, O_RDWR | O_CREAT | SAFE_FLAGS, 0600), name, file);
}

sb_error os_read_at(os_file file, uint64_t offset, void *into, size_t size, size_t *got)
{
    ssize_t count = 1;
    for (*got = 0; *got < size && count; *got += (size_t)count) {
        count = pread(file, (char *)into + *got, size - *got, (off_t)(offset + *got));
        LINUX_TRY(count, "read", "a file");
    }
    return SB_OK;
}

sb_error os_map(os_file file, size_t size, sb_bytes *bytes)
{
    void *mapped = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    if (mapped == MAP_FAILED)
        return linux_error("read", "a file");
    *bytes = (sb_bytes){mapped, size};
    return SB_OK;
}

void os_unmap(sb_bytes *bytes)
{
    if (bytes->data)
        munmap((void *)bytes->data, bytes->size);
    *bytes = (sb_bytes){0};
}

sb_error os_write_at(os_file file, uint64_t offset, sb_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = pwrite(file, bytes.data + done, bytes.size - done, (off_t)(offset + done));
        LINUX_TRY(count, "write", "a file");
        done += (size_t)count;
    }
    return SB_OK;
}

sb_error os_truncate(os_file file, uint64_t size)
{
    LINUX_TRY(ftruncate(file, (off_t)size), "truncate", "a file");
    return SB_OK;
}

// copy_file_range shares blocks where it can, but works only within one file system.
static SB_RESULT copy_range(os_file from, os_file to, off_t offset, off_t end)
{
    for (ssize_t count = 1; offset < end && count;) {
        count = copy_file_range(from, &offset, to, NULL, (size_t)(end - offset), 0);
        if (count < 0 && (errno == EXDEV || errno == EINVAL || errno == EOPNOTSUPP))
            count = sendfile(to, from, &offset, (size_t)(end - offset));
        LINUX_TRY(count, "copy", "a file");
    }
    return SB_OK;
}

sb_error os_copy_content(os_file from, os_file to, uint64_t size)
{
    if (size < SB_MIB)
        return copy_range(from, to, 0, (off_t)size);
    // Holes stay holes: a sparse disk image must not fill the disk.
    for (off_t hole = 0; hole < (off_t)size;) {
        off_t data = lseek(from, hole, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            break;
        LINUX_TRY(data, "copy", "a file");
        LINUX_TRY(hole = lseek(from, data, SEEK_HOLE), "copy", "a file");
        LINUX_TRY(lseek(to, data, SEEK_SET), "copy", "a file");
        SB_TRY(copy_range(from, to, data, SB_MIN(hole, (off_t)size)));
    }
    return os_truncate(to, size);
}

sb_error os_set_mode(os_handle handle, uint32_t mode)
{
    LINUX_TRY(fchmod(handle, mode), "set the mode of", "a file");
    return SB_OK;
}

sb_error os_set_time(os_handle handle, int64_t mtime)
{
    struct timespec times[] = {{0, UTIME_OMIT}, linux_timespec(mtime)};
    LINUX_TRY(futimens(handle, times), "set the time of", "a file");
    return SB_OK;
}

void os_start_flush(os_file file)
{
    sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
}

sb_error os_flush(os_handle handle)
{
    LINUX_TRY(fsync(handle), "flush", "to the disk");
    return SB_OK;
}

sb_error os_flush_untouched(os_file file)
{
    return os_flush(file);
}

sb_error os_flush_content(os_file file)
{
    LINUX_TRY(fdatasync(file), "flush", "to the disk");
    return SB_OK;
}

sb_error os_lock(os_handle handle, bool wait)
{
    LINUX_TRY(TEMP_FAILURE_RETRY(flock(handle, LOCK_EX | (wait ? 0 : LOCK_NB))), "take", "a lock");
    return SB_OK;
}

void os_unlock(os_handle handle)
{
    flock(handle, LOCK_UN);
}

bool os_is_locked(os_handle handle)
{
    if (flock(handle, LOCK_SH | LOCK_NB) < 0)
        return true;
    os_unlock(handle);
    return false;
}

sb_error os_hold_off_writers(os_file file, bool *held)
{
    *held = fcntl(file, F_SETLEASE, F_RDLCK) == 0;
    if (!*held && errno != EACCES && errno != EINVAL)
        return linux_error("keep writers from", "a file");
    return SB_OK;
}

bool os_writer_is_waiting(os_file file)
{
    return fcntl(file, F_GETLEASE) != F_RDLCK;
}
