#include "common/os/volume.h"

#include "common/base/text.h"
#include "common/os/windows/open.h"

enum { REMOTE_DEVICE = 0x10, STAMP_TRIES = 2500 };

static SB_RESULT ask_volume(os_handle handle, FS_INFORMATION_CLASS form, void *into, ULONG size)
{
    IO_STATUS_BLOCK io;
    NT_TRY(NtQueryVolumeInformationFile(windows_handle(handle), &io, into, size, form), "examine",
           "a volume");
    return SB_OK;
}

// Others lack ACLs, lasting file ids or a journal. A share that calls itself NTFS keeps no lock of ours.
sb_error volume_check(os_handle handle)
{
    SB_SCOPED_ARENA arena = {0};
    FILE_FS_DEVICE_INFORMATION device;
    struct {
        FILE_FS_ATTRIBUTE_INFORMATION volume;
        wchar_t room[MAX_PATH];
    } system;
    SB_TRY(ask_volume(handle, FileFsDeviceInformation, &device, sizeof device));
    SB_TRY(ask_volume(handle, FileFsAttributeInformation, &system, sizeof system));
    const char *kind = device.Characteristics & REMOTE_DEVICE
                           ? "a network drive"
                           : windows_text(&arena, system.volume.FileSystemName,
                                          system.volume.FileSystemNameLength / sizeof(wchar_t));
    if (text_equal(kind, "NTFS"))
        return SB_OK;
    return error_remedy(error_new(SB_UNSUPPORTED, "its volume is %s, not local NTFS", kind),
                        "Use a directory on a local NTFS volume.");
}

sb_error os_identity(sb_arena *arena, os_dir dir, sb_bytes *identity)
{
    FILE_ID_INFO *id = SB_NEW(arena, FILE_ID_INFO, 1);
    SB_TRY(volume_check(dir));
    WINDOWS_TRY(GetFileInformationByHandleEx(windows_handle(dir), FileIdInfo, id, sizeof *id), "identify",
                "the directory");
    *identity = (sb_bytes){(const uint8_t *)id, sizeof *id};
    return SB_OK;
}

bool os_same_mount(os_dir a, os_dir b)
{
    os_status one, other;
    return !os_status_of(a, &one) && !os_status_of(b, &other) && one.device == other.device;
}

// Any program may set a time of change, and CopyFile gives what it overwrites that of its source. So an edit
// can have an earlier time than a stamp that was taken before it, and only the time's being another shows it.
bool os_same_clock(os_dir a, os_dir b)
{
    (void)a, (void)b;
    return false;
}

bool os_is_durable(os_dir dir)
{
    return !volume_check(dir);
}

// Setting any other time makes NTFS set the time of change, from a clock that moves with the timer's tick.
sb_error os_stamp(os_file stamp, int64_t after, int64_t *now)
{
    for (int tries = 0; tries < STAMP_TRIES; tries++) {
        os_status status;
        SB_TRY(os_set_time(stamp, os_now()));
        SB_TRY(os_status_of(stamp, &status));
        *now = status.ctime;
        if (*now > after)
            return SB_OK;
        Sleep(tries > 0);
    }
    return error_remedy(error_new(SB_IO, "the system clock went backwards"), "Try again.");
}
