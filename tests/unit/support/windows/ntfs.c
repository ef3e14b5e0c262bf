#include "tests/unit/support/windows/ntfs.h"

#include "common/os/windows/nt.h"

#include <string.h>
#include <winioctl.h>

#define FILE_LOCK_CONFLICT ((NTSTATUS)0xC0000054)

// mk/windows/tests.mk has the linker wrap these.
#define WRAP(name, replacement)                   \
    extern __typeof__(name) *__real___imp_##name; \
    __typeof__(name) *__wrap___imp_##name = replacement

pretended_ntfs ntfs;

void ntfs_change_file(void)
{
    ntfs.record += !ntfs.changing;
    ntfs.changing = true;
}

void ntfs_close_last_handle(void)
{
    ntfs.record += ntfs.changing;
    ntfs.changing = false;
}

static __typeof__(DeviceIoControl) control;
WRAP(DeviceIoControl, control);

static BOOL WINAPI control(HANDLE file, DWORD code, void *input, DWORD input_size, void *output,
                           DWORD output_size, DWORD *got, OVERLAPPED *overlapped)
{
    if (ntfs.record && code == FSCTL_WRITE_USN_CLOSE_RECORD && output_size >= sizeof(USN)) {
        ntfs.changing = false;
        *(USN *)output = ++ntfs.record;
        return TRUE;
    }
    if (ntfs.record && code == FSCTL_READ_FILE_USN_DATA) {
        *(USN_RECORD *)output = (USN_RECORD){.MajorVersion = 2, .Usn = ntfs.record};
        return TRUE;
    }
    return __real___imp_DeviceIoControl(file, code, input, input_size, output, output_size, got, overlapped);
}

static __typeof__(Sleep) pause;
WRAP(Sleep, pause);

static void WINAPI pause(DWORD milliseconds)
{
    if (ntfs.on_pause)
        ntfs.on_pause();
    else
        __real___imp_Sleep(milliseconds);
}

__typeof__(NtSetInformationFile) __real_NtSetInformationFile, __wrap_NtSetInformationFile;

NTSTATUS __wrap_NtSetInformationFile(HANDLE file, IO_STATUS_BLOCK *io, void *from, ULONG size,
                                     FILE_INFORMATION_CLASS form)
{
    return ntfs.holds_open_file && form == FileRenameInformation
               ? NT_ACCESS_DENIED
               : __real_NtSetInformationFile(file, io, from, size, form);
}

__typeof__(NtCreateFile) __real_NtCreateFile, __wrap_NtCreateFile;

NTSTATUS __wrap_NtCreateFile(HANDLE *file, ACCESS_MASK access, OBJECT_ATTRIBUTES *object, IO_STATUS_BLOCK *io,
                             LARGE_INTEGER *size, ULONG attributes, ULONG sharing, ULONG disposition,
                             ULONG options, void *extended, ULONG extended_size)
{
    bool forbidden = ntfs.forbidden && wcscmp(object->ObjectName->Buffer, ntfs.forbidden) == 0;
    return forbidden ? NT_ACCESS_DENIED
                     : __real_NtCreateFile(file, access, object, io, size, attributes, sharing, disposition,
                                           options, extended, extended_size);
}

__typeof__(NtReadFile) __real_NtReadFile, __wrap_NtReadFile;

NTSTATUS __wrap_NtReadFile(HANDLE file, HANDLE event, void *apc, void *context, IO_STATUS_BLOCK *io,
                           void *into, ULONG size, LARGE_INTEGER *offset, ULONG *key)
{
    NTSTATUS status = __real_NtReadFile(file, event, apc, context, io, into, size, offset, key);
    bool locked = NT_SUCCESS(status) && io->Information == strlen(NTFS_LOCKED) &&
                  !memcmp(into, NTFS_LOCKED, io->Information);
    return locked ? FILE_LOCK_CONFLICT : status;
}
