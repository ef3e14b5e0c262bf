// Giving, changing and taking away names. Each acts on a handle, and names its target by the parent's.
#include "common/os/file.h"
#include "common/os/windows/open.h"

#include <string.h>

// Since Windows 10 version 1809 these act at once, as on Linux, whoever has the file open. Wine has only
// the older classes, which wait for the last handle or refuse.
enum { DISPOSITION_EX = 64, DELETE_NOW_EVEN_READ_ONLY = 0x1 | 0x2 | 0x10 };
enum { RENAME_EX = 65, REPLACE_NOW_EVEN_READ_ONLY = 0x1 | 0x2 | 0x40 };
enum { PATIENCE_MS = 256 };

// FILE_RENAME_INFORMATION and FILE_LINK_INFORMATION alike
typedef struct {
    ULONG flags;
    HANDLE parent;
    ULONG size;
    wchar_t name[MAX_PATH];
} new_name;

// Virus scanners and indexers hold a fresh file for a moment, and let nobody move it meanwhile.
static bool waited_to_retry(sb_error error, DWORD *pause)
{
    if (!error_is(error, SB_BUSY) || *pause > PATIENCE_MS)
        return false;
    Sleep(*pause);
    *pause *= 2;
    return true;
}

static SB_RESULT open_to_move(os_dir dir, const char *name, os_handle *entry)
{
    sb_error error;
    DWORD pause = 1;
    do
        error = open_existing(dir, name, (open_order){DELETE}, entry);
    while (waited_to_retry(error, &pause));
    return error;
}

// NTFS moves no directory while anything below it is open, and calls that a denial of access.
static bool holds_open_file(os_handle entry, const new_name *target)
{
    OS_SCOPED os_dir parent = OS_NONE;
    FILE_STANDARD_INFORMATION standard;
    return NT_SUCCESS(nt_query(entry, FileStandardInformation, &standard, sizeof standard)) &&
           standard.Directory &&
           NT_SUCCESS(open_native((os_dir)target->parent, L"", (open_order){FILE_ADD_SUBDIRECTORY}, &parent));
}

static SB_RESULT try_to_move(os_handle entry, new_name target, const char *to)
{
    NTSTATUS status = nt_set(entry, target.flags ? RENAME_EX : FileRenameInformation, &target, sizeof target);
    if (target.flags && nt_is_unknown(status)) {
        target.flags = TRUE;
        status = nt_set(entry, FileRenameInformation, &target, sizeof target);
    }
    NT_TRY(status == NT_ACCESS_DENIED && holds_open_file(entry, &target) ? NT_SHARING_VIOLATION : status,
           "move", to);
    return SB_OK;
}

static SB_RESULT move(os_handle entry, const new_name *target, const char *to)
{
    sb_error error;
    DWORD pause = 1;
    do
        error = try_to_move(entry, *target, to);
    while (waited_to_retry(error, &pause));
    return error;
}

static SB_RESULT describe(os_dir dir, const char *name, new_name *target)
{
    SB_SCOPED_ARENA arena = {0};
    const wchar_t *wide;
    SB_TRY(open_new_name(&arena, name, &wide));
    *target = (new_name){0, windows_handle(dir), (ULONG)(wcslen(wide) * sizeof *wide)};
    memcpy(target->name, wide, target->size);
    return SB_OK;
}

sb_error os_add_name(os_dir from_dir, const char *from, os_dir to_dir, const char *to)
{
    OS_SCOPED os_file file = OS_NONE;
    new_name target;
    SB_TRY(describe(to_dir, to, &target));
    SB_TRY(
        open_existing(from_dir, from, (open_order){FILE_WRITE_ATTRIBUTES, FILE_NON_DIRECTORY_FILE}, &file));
    NT_TRY(nt_set(file, FileLinkInformation, &target, sizeof target), "link", from);
    return SB_OK;
}

// Where the new name is another link to the same file, a rename would succeed.
sb_error os_publish_no_replace(os_dir from_dir, const char *from, os_dir to_dir, const char *to)
{
    OS_SCOPED os_handle entry = OS_NONE;
    new_name target;
    FILE_STANDARD_INFORMATION standard;
    os_status taken = {OS_ABSENT};
    SB_TRY(describe(to_dir, to, &target));
    SB_TRY(open_to_move(from_dir, from, &entry));
    NT_TRY(nt_query(entry, FileStandardInformation, &standard, sizeof standard), "examine", from);
    if (standard.NumberOfLinks > 1)
        SB_TRY(os_status_at(to_dir, to, &taken));
    return taken.kind == OS_ABSENT ? move(entry, &target, to) : nt_error(NT_NAME_COLLISION, "move", to);
}

const bool os_can_exchange = false;

sb_error os_exchange(os_dir a_dir, const char *a, os_dir b_dir, const char *b)
{
    (void)a_dir, (void)a, (void)b_dir;
    return error_native(SB_UNSUPPORTED, "atomically swap", b, 0, "Windows has no such call");
}

sb_error os_publish_replacing(os_dir dir, const char *from, const char *to)
{
    OS_SCOPED os_handle entry = OS_NONE;
    new_name target;
    SB_TRY(describe(dir, to, &target));
    SB_TRY(open_to_move(dir, from, &entry));
    target.flags = REPLACE_NOW_EVEN_READ_ONLY;
    return move(entry, &target, to);
}

static SB_RESULT remove_at_close(os_handle entry, const char *name, bool read_only)
{
    FILE_DISPOSITION_INFORMATION doomed = {TRUE};
    NTSTATUS status = nt_set(entry, FileDispositionInformation, &doomed, sizeof doomed);
    if (status == NT_CANNOT_DELETE && read_only) {
        SB_TRY(os_set_mode(entry, 0644));
        status = nt_set(entry, FileDispositionInformation, &doomed, sizeof doomed);
        SB_TRY(os_set_mode(entry, 0444)); // for its other names
    }
    NT_TRY(status, "remove", name);
    return SB_OK;
}

// Wine opens what a link leads to, whatever it is told. Real Windows never gets as far as this refusal.
static SB_RESULT refuse_followed_link(os_dir dir, const char *name, os_kind opened)
{
    os_status named = {opened};
    if (opened == OS_DIRECTORY)
        SB_TRY(os_status_at(dir, name, &named));
    return named.kind == OS_SPECIAL ? error_native(SB_UNSUPPORTED, "remove", name, 0, "It is a link") : SB_OK;
}

sb_error os_remove(os_dir dir, const char *name, os_kind kind)
{
    OS_SCOPED os_handle entry = OS_NONE;
    FILE_BASIC_INFORMATION basic;
    SB_TRY(error_unless(open_to_move(dir, name, &entry), SB_NOT_FOUND));
    if (entry == OS_NONE)
        return SB_OK;
    NT_TRY(nt_query(entry, FileBasicInformation, &basic, sizeof basic), "examine", name);
    os_kind found = open_kind(basic.FileAttributes);
    SB_TRY(refuse_followed_link(dir, name, found));
    if ((found == OS_DIRECTORY) != (kind == OS_DIRECTORY))
        return error_native(kind == OS_DIRECTORY ? SB_NOT_FOUND : SB_IO, "remove", name, ERROR_DIRECTORY,
                            kind == OS_DIRECTORY ? "Not a directory" : "Is a directory");
    ULONG flags = DELETE_NOW_EVEN_READ_ONLY;
    NTSTATUS status = nt_set(entry, DISPOSITION_EX, &flags, sizeof flags);
    if (nt_is_unknown(status))
        return remove_at_close(entry, name, basic.FileAttributes & FILE_ATTRIBUTE_READONLY);
    NT_TRY(status, "remove", name);
    return SB_OK;
}
