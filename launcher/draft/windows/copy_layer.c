// How a copy on NTFS shows a change, and what a run can leave in it.
#include "common/base/text.h"
#include "common/os/attributes.h"
#include "common/os/windows/nt.h"
#include "common/paths/path.h"
#include "launcher/draft/layer.h"

#include <winioctl.h>

#define SAMPLE PATH_RESERVED_PREFIX "sample"
#define LONGEST_REST (60 * SB_SECOND)
#define SMALLEST_STEP (64 * SB_MIB)

// What an empty file takes of its volume
enum { FILE_RECORD_SIZE = 1024 };

// The number of its last record in the volume's change journal. Zero if there is none.
static uint64_t last_record(os_handle entry)
{
    union {
        USN_RECORD record;
        uint8_t with_name[sizeof(USN_RECORD) + MAX_PATH * sizeof(WCHAR)];
    } reply;
    DWORD size;
    if (!DeviceIoControl(windows_handle(entry), FSCTL_READ_FILE_USN_DATA, NULL, 0, &reply, sizeof reply,
                         &size, NULL))
        return 0;
    return reply.record.MajorVersion == 2 ? (uint64_t)reply.record.Usn : 0;
}

// Until a changed file's last handle is closed, a second change of the same kind gets no record, and that
// close gets one. This counts as the close.
static uint64_t closing_record(os_handle entry)
{
    USN number;
    DWORD size;
    return DeviceIoControl(windows_handle(entry), FSCTL_WRITE_USN_CLOSE_RECORD, NULL, 0, &number,
                           sizeof number, &size, NULL)
               ? (uint64_t)number
               : 0;
}

// A command can set every one of a file's times, but not its place in the change journal. The journal does
// not charge a directory with the names that come and go in it.
layer_records layer_what_is_recorded(os_dir dir)
{
    uint64_t record = closing_record(dir);
    return record && record == last_record(dir) ? LAYER_RECORDS_FILES : LAYER_RECORDS_NOTHING;
}

sb_error layer_read_record(os_dir dir, const char *name, const os_status *status, bool anew, uint64_t *record)
{
    OS_SCOPED os_handle entry = OS_NONE;
    os_status opened;
    if (status->kind == OS_FILE)
        SB_TRY(os_open_file(dir, name, &entry, &opened));
    else if (!text_equal(name, "."))
        SB_TRY(os_open_beneath(dir, name, &entry));
    *record = (anew ? closing_record : last_record)(entry == OS_NONE ? dir : entry);
    return *record ? SB_OK : error_new(SB_IO, "the volume's change journal has no record of %s", name);
}

static bool has_streams(os_dir dir)
{
    FILE_STREAM_INFO first = {0};
    return nt_query(dir, FileStreamInformation, &first, sizeof first) == NT_BUFFER_OVERFLOW ||
           first.StreamNameLength;
}

static SB_RESULT compare_with_new(os_dir parent, os_dir dir, bool *same)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir sample = OS_NONE;
    os_legacy found, usual;
    SB_TRY(os_make_dir(parent, SAMPLE));
    SB_TRY(os_open_beneath(parent, SAMPLE, &sample));
    SB_TRY(os_read_legacy(&arena, sample, &usual));
    os_close(&sample);
    SB_TRY(os_remove(parent, SAMPLE, OS_DIRECTORY));
    SB_TRY(os_read_legacy(&arena, dir, &found));
    *same = bytes_equal(found.acl, usual.acl);
    return SB_OK;
}

// A directory's ACL is how runs get in. A run cannot change one, but it can make a directory with any, and
// one that it moves in from TEMP keeps that of TEMP.
bool layer_can_reuse(os_dir parent, os_dir dir, bool replaced)
{
    bool same = !replaced;
    return !has_streams(dir) && (same || (!compare_with_new(parent, dir, &same) && same));
}

// One that would need it is never reused.
sb_error layer_reset_directory(os_dir original, os_dir dir)
{
    (void)original, (void)dir;
    return SB_OK;
}

static uint64_t free_bytes(os_dir dir)
{
    FILE_FS_SIZE_INFORMATION volume;
    IO_STATUS_BLOCK io;
    if (!NT_SUCCESS(NtQueryVolumeInformationFile(windows_handle(dir), &io, &volume, sizeof volume,
                                                 FileFsSizeInformation)))
        return 0;
    return (uint64_t)volume.AvailableAllocationUnits.QuadPart * volume.SectorsPerAllocationUnit *
           volume.BytesPerSector;
}

// While the walk is in a directory, the command cannot move that. So it waits until the volume has lost a
// quarter of what the lowest limit allows, unless a command could write that much before the first look.
bool layer_should_measure(os_dir dir, const sb_policy *policy, layer_gauge *gauge)
{
    uint64_t entries = SB_MIN(policy->draft_entries, UINT32_MAX) * FILE_RECORD_SIZE;
    uint64_t step = SB_MIN(SB_MIN(policy->draft_bytes, policy->file_bytes), entries) / 4;
    layer_gauge now = {free_bytes(dir), os_elapsed() + LONGEST_REST};
    bool should = step < SMALLEST_STEP || !now.free_bytes || now.free_bytes + step <= gauge->free_bytes ||
                  (gauge->due && gauge->due <= os_elapsed());
    if (should || !gauge->due)
        *gauge = now;
    gauge->free_bytes = SB_MAX(gauge->free_bytes, now.free_bytes);
    return should;
}
