// The view is always a copy, whose harvest leaves no marks in the content.
#include "launcher/draft/layer.h"

#include "common/base/text.h"

#include <windows.h>
#include <winioctl.h>

layer_facts layer_examine(os_dir drafts)
{
    (void)drafts;
    return (layer_facts){.mounts = OS_NONE, .no_overlay = true};
}

sb_error layer_needs_copy(layer_facts *facts, const sb_site *site, os_dir cache, bool *needed)
{
    (void)site, (void)cache;
    *needed = facts->no_overlay;
    return SB_OK;
}

sb_error layer_is_removal(os_dir dir, const char *name, bool *removal)
{
    (void)dir, (void)name;
    *removal = false;
    return SB_OK;
}

sb_error layer_mark_removal(os_dir dir, const char *name)
{
    (void)dir;
    return error_new(SB_UNSUPPORTED, "%s cannot be marked as removed: there is no overlay here", name);
}

sb_error layer_is_replacement(os_dir dir, bool *replacement)
{
    (void)dir;
    *replacement = false;
    return SB_OK;
}

// The number of its last record in the volume's change journal. Zero if there is none.
static uint64_t last_record(os_handle entry)
{
    union {
        USN_RECORD record;
        uint8_t with_name[sizeof(USN_RECORD) + MAX_PATH * sizeof(WCHAR)];
    } reply;
    DWORD size;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an os_handle is the HANDLE
    HANDLE handle = (HANDLE)entry;
    if (!DeviceIoControl(handle, FSCTL_READ_FILE_USN_DATA, NULL, 0, &reply, sizeof reply, &size, NULL))
        return 0;
    return reply.record.MajorVersion == 2 ? (uint64_t)reply.record.Usn : 0;
}

// A command can set every one of a file's times, but not its place in the change journal. The journal does
// not charge a directory with the names that come and go in it.
layer_records layer_what_is_recorded(os_dir dir)
{
    return last_record(dir) ? LAYER_RECORDS_FILES : LAYER_RECORDS_NOTHING;
}

sb_error layer_read_record(os_dir dir, const char *name, const os_status *status, uint64_t *record)
{
    OS_SCOPED os_handle entry = OS_NONE;
    os_status opened;
    if (status->kind == OS_FILE)
        SB_TRY(os_open_file(dir, name, &entry, &opened));
    else if (!text_equal(name, "."))
        SB_TRY(os_open_beneath(dir, name, &entry));
    *record = last_record(entry == OS_NONE ? dir : entry);
    return *record ? SB_OK : error_new(SB_IO, "the volume's change journal has no record of %s", name);
}

// Its ACL is how runs get in, and a run cannot change that.
sb_error layer_reset_directory(os_dir original, os_dir dir)
{
    (void)original, (void)dir;
    return SB_OK;
}

sb_error layer_watch(os_handle watch, os_dir dir, int *number)
{
    (void)watch, (void)dir;
    *number = -1;
    return error_new(SB_UNSUPPORTED, "nothing reports that a file is opened");
}

bool layer_grants_follow_files(void)
{
    return true;
}

bool layer_shows_system_path(const char *path)
{
    (void)path;
    return false; // no draft holds a symlink here
}
