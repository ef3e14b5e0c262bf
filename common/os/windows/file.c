#include "common/os/file.h"

#include "common/os/windows/open.h"

#include <winioctl.h>

enum { CALL_MAX = 1 << 30, COPY_PIECE = 256 * 1024 };

sb_error os_open_file(os_dir dir, const char *name, os_file *file, os_status *status)
{
    OS_SCOPED os_file opened = OS_NONE;
    SB_TRY(open_existing(dir, name, (open_order){FILE_GENERIC_READ, FILE_NON_DIRECTORY_FILE}, &opened));
    SB_TRY(os_status_of(opened, status));
    if (status->kind != OS_FILE)
        return error_native(SB_NOT_FOUND, "open", name, 0, "Not a regular file");
    *file = os_take(&opened);
    return SB_OK;
}

// It is as private as its directory, whose ACL it inherits.
static SB_RESULT create(os_dir dir, const char *name, ULONG disposition, os_file *file)
{
    SB_SCOPED_ARENA arena = {0};
    const wchar_t *wide;
    *file = OS_NONE;
    SB_TRY(open_new_name(&arena, name, &wide));
    NTSTATUS status = open_native(
        dir, wide, (open_order){GENERIC_READ | GENERIC_WRITE, FILE_NON_DIRECTORY_FILE, disposition}, file);
    bool taken =
        disposition == FILE_CREATE && (status == NT_FILE_IS_A_DIRECTORY || status == NT_DELETE_PENDING);
    NT_TRY(taken ? NT_NAME_COLLISION : status, "create", name);
    return SB_OK;
}

sb_error os_create_file(os_dir dir, const char *name, os_file *file)
{
    return create(dir, name, FILE_CREATE, file);
}

sb_error os_open_or_create(os_dir dir, const char *name, os_file *file)
{
    return create(dir, name, FILE_OPEN_IF, file);
}

sb_error os_read_at(os_file file, uint64_t offset, void *into, size_t size, size_t *got)
{
    for (*got = 0; *got < size;) {
        IO_STATUS_BLOCK io = {0};
        LARGE_INTEGER at = {.QuadPart = (LONGLONG)(offset + *got)};
        NTSTATUS status = NtReadFile(windows_handle(file), NULL, NULL, NULL, &io, (char *)into + *got,
                                     (ULONG)SB_MIN(size - *got, CALL_MAX), &at, NULL);
        if (status == NT_END_OF_FILE)
            break;
        NT_TRY(status, "read", "a file");
        *got += io.Information;
    }
    return SB_OK;
}

// A copy, since a file that is mapped cannot be replaced.
sb_error os_map(os_file file, size_t size, sb_bytes *bytes)
{
    sb_buffer copy = {0};
    bytes->data = buffer_reserve(&copy, size);
    return os_read_at(file, 0, copy.data, size, &bytes->size);
}

void os_unmap(sb_bytes *bytes)
{
    buffer_release(&(sb_buffer){(uint8_t *)bytes->data});
    *bytes = (sb_bytes){0};
}

sb_error os_write_at(os_file file, uint64_t offset, sb_bytes bytes)
{
    IO_STATUS_BLOCK io;
    for (size_t done = 0; done < bytes.size; done += io.Information) {
        LARGE_INTEGER at = {.QuadPart = (LONGLONG)(offset + done)};
        NT_TRY(NtWriteFile(windows_handle(file), NULL, NULL, NULL, &io, bytes.data + done,
                           (ULONG)SB_MIN(bytes.size - done, CALL_MAX), &at, NULL),
               "write", "a file");
    }
    return SB_OK;
}

sb_error os_truncate(os_file file, uint64_t size)
{
    LARGE_INTEGER end = {.QuadPart = (LONGLONG)size};
    NT_TRY(nt_set(file, FileEndOfFileInformation, &end, sizeof end), "truncate", "a file");
    return SB_OK;
}

static bool is_zero(const uint8_t *data, size_t size)
{
    return !*data && bytes_equal((sb_bytes){data, size - 1}, (sb_bytes){data + 1, size - 1});
}

// Holes stay holes: a sparse disk image must not fill the disk.
static bool made_sparse_like(os_file from, os_file to)
{
    FILE_BASIC_INFORMATION basic;
    DWORD unused;
    return NT_SUCCESS(nt_query(from, FileBasicInformation, &basic, sizeof basic)) &&
           basic.FileAttributes & FILE_ATTRIBUTE_SPARSE_FILE &&
           DeviceIoControl(windows_handle(to), FSCTL_SET_SPARSE, NULL, 0, NULL, 0, &unused, NULL);
}

// NTFS cannot share blocks between files.
sb_error os_copy_content(os_file from, os_file to, uint64_t size)
{
    SB_SCOPED_BUFFER room = {0};
    uint8_t *piece = buffer_reserve(&room, SB_MIN(size, COPY_PIECE));
    bool sparse = size > COPY_PIECE && made_sparse_like(from, to);
    size_t got = 1;
    for (uint64_t offset = 0; offset < size && got; offset += got) {
        SB_TRY(os_read_at(from, offset, piece, SB_MIN(size - offset, COPY_PIECE), &got));
        if (got && !(sparse && is_zero(piece, got)))
            SB_TRY(os_write_at(to, offset, (sb_bytes){piece, got}));
    }
    return sparse ? os_truncate(to, size) : SB_OK;
}

static ULONG with_read_only(ULONG attributes, bool read_only)
{
    attributes &= ~(ULONG)(FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_NORMAL);
    return read_only ? attributes | FILE_ATTRIBUTE_READONLY : attributes ? attributes : FILE_ATTRIBUTE_NORMAL;
}

// All that a mode says here is whether a file is read-only. On a directory, that attribute protects nothing.
sb_error os_set_mode(os_handle handle, uint32_t mode)
{
    FILE_BASIC_INFORMATION now;
    bool read_only = !(mode & 0200);
    NT_TRY(nt_query(handle, FileBasicInformation, &now, sizeof now), "examine", "a file");
    if (now.FileAttributes & FILE_ATTRIBUTE_DIRECTORY ||
        read_only == !!(now.FileAttributes & FILE_ATTRIBUTE_READONLY))
        return SB_OK;
    FILE_BASIC_INFORMATION wanted = {.FileAttributes = with_read_only(now.FileAttributes, read_only)};
    NT_TRY(open_set_basic(handle, wanted), "set the mode of", "a file");
    return SB_OK;
}

sb_error os_set_time(os_handle handle, int64_t mtime)
{
    NT_TRY(open_set_basic(handle, (FILE_BASIC_INFORMATION){.LastWriteTime.QuadPart = nt_ticks(mtime)}),
           "set the time of", "a file");
    return SB_OK;
}

void os_start_flush(os_file file)
{
    (void)file; // every flush on Windows waits
}

// A flush takes the right to write, though it writes nothing new.
static NTSTATUS open_to_flush(os_handle handle, os_handle *writable)
{
    return open_native(handle, L"", (open_order){FILE_APPEND_DATA}, writable);
}

static SB_RESULT open_read_only_to_flush(os_file file, os_file *writable)
{
    FILE_BASIC_INFORMATION was;
    NT_TRY(nt_query(file, FileBasicInformation, &was, sizeof was), "examine", "a file");
    SB_TRY(os_set_mode(file, 0644));
    NTSTATUS status = open_to_flush(file, writable);
    NT_TRY(open_set_basic(file, (FILE_BASIC_INFORMATION){.ChangeTime = was.ChangeTime,
                                                         .FileAttributes = was.FileAttributes}),
           "set the mode of", "a file");
    NT_TRY(status, "flush", "to the disk");
    return SB_OK;
}

static SB_RESULT flush(os_handle handle, bool ours)
{
    OS_SCOPED os_handle writable = OS_NONE;
    IO_STATUS_BLOCK io;
    NTSTATUS status = NtFlushBuffersFile(windows_handle(handle), &io);
    if (status == NT_ACCESS_DENIED) {
        status = open_to_flush(handle, &writable);
        if (!ours && (status == NT_ACCESS_DENIED || status == NT_SHARING_VIOLATION))
            return SB_OK;
        if (status == NT_ACCESS_DENIED)
            SB_TRY(open_read_only_to_flush(handle, &writable));
    }
    NT_TRY(writable == OS_NONE ? status : NtFlushBuffersFile(windows_handle(writable), &io), "flush",
           "to the disk");
    return SB_OK;
}

sb_error os_flush(os_handle handle)
{
    return flush(handle, true);
}

sb_error os_flush_content(os_file file)
{
    return flush(file, true);
}

sb_error os_flush_untouched(os_file file)
{
    return flush(file, false);
}
