#include "tests/unit/support/windows/volumes.h"

#include "common/os/windows/nt.h"
#include "tests/unit/support/fixture.h"
#include "tests/unit/support/windows/ntfs.h"

#include <string.h>

static const wchar_t *pretended;
static bool is_remote;

void volumes_pretend(const char *file_system, bool remote)
{
    pretended = windows_wide(&fixture_arena, file_system);
    is_remote = remote;
}

NTSTATUS __real_NtQueryVolumeInformationFile(HANDLE file, IO_STATUS_BLOCK *io, void *into, ULONG size,
                                             FS_INFORMATION_CLASS form);
NTSTATUS __wrap_NtQueryVolumeInformationFile(HANDLE file, IO_STATUS_BLOCK *io, void *into, ULONG size,
                                             FS_INFORMATION_CLASS form)
{
    NTSTATUS status = __real_NtQueryVolumeInformationFile(file, io, into, size, form);
    if (pretended && form == FileFsAttributeInformation) {
        FILE_FS_ATTRIBUTE_INFORMATION *volume = into;
        volume->FileSystemNameLength = (ULONG)(wcslen(pretended) * sizeof(wchar_t));
        memcpy((char *)into + offsetof(FILE_FS_ATTRIBUTE_INFORMATION, FileSystemName), pretended,
               volume->FileSystemNameLength);
    }
    if (is_remote && form == FileFsDeviceInformation)
        ((FILE_FS_DEVICE_INFORMATION *)into)->Characteristics |= 0x10; // FILE_REMOTE_DEVICE
    if (ntfs.free_bytes && form == FileFsSizeInformation)
        *(FILE_FS_SIZE_INFORMATION *)into = (FILE_FS_SIZE_INFORMATION){.AvailableAllocationUnits.QuadPart =
                                                                           (LONGLONG)(ntfs.free_bytes / 4096),
                                                                       .SectorsPerAllocationUnit = 8,
                                                                       .BytesPerSector = 512};
    return status;
}
