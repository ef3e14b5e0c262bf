#include "common/os/windows/open.h"

#include "common/base/text.h"
#include "common/os/names.h"

#include <string.h>

enum { KIND_OPTIONS = FILE_DIRECTORY_FILE | FILE_NON_DIRECTORY_FILE, LONGEST_PATH = 32767 };

NTSTATUS open_native(os_handle root, const wchar_t *name, open_order order, os_handle *opened)
{
    UNICODE_STRING text = nt_string(name, wcslen(name));
    // A drive's letter is itself a link.
    OBJECT_ATTRIBUTES object = {
        sizeof object, .RootDirectory = root == OS_NONE ? NULL : windows_handle(root), .ObjectName = &text,
        .Attributes = OBJ_CASE_INSENSITIVE | (root == OS_NONE || !*name ? 0 : NT_DONT_REPARSE),
        .SecurityDescriptor = (void *)order.security};
    IO_STATUS_BLOCK io;
    HANDLE handle;
    NTSTATUS status = NtCreateFile(
        &handle, order.access | FILE_READ_ATTRIBUTES | SYNCHRONIZE, &object, &io, NULL, FILE_ATTRIBUTE_NORMAL,
        NT_SHARE_ALL & ~order.unshared, order.disposition ? order.disposition : FILE_OPEN,
        order.options | FILE_SYNCHRONOUS_IO_NONALERT | FILE_OPEN_REPARSE_POINT, NULL, 0);
    *opened = NT_SUCCESS(status) ? (os_handle)handle : OS_NONE;
    return status;
}

os_kind open_kind(ULONG attributes)
{
    return attributes & (FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_DEVICE) ? OS_SPECIAL
           : attributes & FILE_ATTRIBUTE_DIRECTORY                             ? OS_DIRECTORY
                                                                               : OS_FILE;
}

static SB_RESULT missing(const char *name)
{
    return nt_error(NT_NAME_NOT_FOUND, "open", name);
}

// A handle keeps the first pattern that it was asked for, hence a new one. No valid name has a wildcard.
sb_error open_find(sb_arena *arena, os_dir dir, const char *name, const char **stored,
                   FILE_ID_FULL_DIR_INFORMATION *entry)
{
    struct {
        FILE_ID_FULL_DIR_INFORMATION entry;
        wchar_t room[MAX_PATH];
    } found;
    *stored = NULL;
    if (!*name || text_equal(name, ".") || text_equal(name, "..") || names_unstorable(name, strlen(name)))
        return SB_OK;
    OS_SCOPED os_dir listing = OS_NONE;
    const wchar_t *wide = windows_wide(arena, name);
    UNICODE_STRING pattern = nt_string(wide, wcslen(wide));
    IO_STATUS_BLOCK io;
    NT_TRY(open_native(dir, L"", (open_order){FILE_LIST_DIRECTORY, FILE_DIRECTORY_FILE}, &listing), "find",
           name);
    NTSTATUS status =
        NtQueryDirectoryFile(windows_handle(listing), NULL, NULL, NULL, &io, &found, sizeof found,
                             FileIdFullDirectoryInformation, TRUE, &pattern, TRUE);
    if (status == NT_NO_SUCH_FILE || status == NT_NO_MORE_FILES)
        return SB_OK;
    NT_TRY(status, "find", name);
    *stored = windows_text(arena, found.entry.FileName, found.entry.FileNameLength / sizeof(wchar_t));
    *entry = found.entry;
    return SB_OK;
}

sb_error open_look_up(sb_arena *arena, os_dir dir, const char *name, const char **stored, os_kind *kind)
{
    FILE_ID_FULL_DIR_INFORMATION entry = {0};
    SB_TRY(open_find(arena, dir, name, stored, &entry));
    *kind = open_kind(entry.FileAttributes);
    return SB_OK;
}

static SB_RESULT not_followed(const char *name)
{
    return error_native(SB_NOT_FOUND, "open", name, 0, "A reparse point is never followed");
}

// The listing may be out of date by the time of the open, so the handle is asked too.
static SB_RESULT open_entry(os_dir dir, const char *name, bool exactly, open_order order, os_handle *opened)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_handle entry = OS_NONE;
    const char *stored = names_unstorable(name, strlen(name)) ? NULL : name;
    os_kind kind = OS_FILE;
    if (exactly)
        SB_TRY(open_look_up(&arena, dir, name, &stored, &kind));
    if (!stored || !text_equal(stored, name))
        return missing(name);
    if (order.options & KIND_OPTIONS && kind == OS_SPECIAL)
        return not_followed(name);
    NT_TRY(open_native(dir, windows_wide(&arena, name), order, &entry), "open", name);
    if (order.options & KIND_OPTIONS) {
        FILE_BASIC_INFORMATION basic;
        NT_TRY(nt_query(entry, FileBasicInformation, &basic, sizeof basic), "examine", name);
        if (open_kind(basic.FileAttributes) == OS_SPECIAL)
            return not_followed(name);
    }
    *opened = os_take(&entry);
    return SB_OK;
}

static SB_RESULT open_component(os_dir dir, const char *name, open_order order, os_handle *opened)
{
    if (text_equal(name, ".."))
        return os_open_above(dir, opened);
    if (*name && !text_equal(name, "."))
        return open_entry(dir, name, true, order, opened);
    NT_TRY(open_native(dir, L"", order, opened), "open", "a directory");
    return SB_OK;
}

static SB_RESULT open_absolute(const char *path, open_order order, os_handle *opened)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir parent = OS_NONE;
    const char *name = strrchr(path, '/') + 1;
    SB_TRY(open_callers_path(arena_copy(&arena, path, (size_t)(name - path)), FILE_TRAVERSE, &parent));
    if (!*name || text_equal(name, ".") || text_equal(name, ".."))
        return open_component(parent, name, order, opened);
    return open_entry(parent, name, false, order, opened);
}

sb_error open_existing(os_dir dir, const char *path, open_order order, os_handle *opened)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir reached = OS_NONE;
    *opened = OS_NONE;
    if (os_root_size(path))
        return open_absolute(path, order, opened);
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        OS_SCOPED os_dir previous = os_take(&reached);
        SB_TRY(open_component(dir, arena_copy(&arena, path, (size_t)(slash - path)),
                              (open_order){OPEN_DIRECTORY, FILE_DIRECTORY_FILE}, &reached));
        dir = reached;
    }
    return open_component(dir, path, order, opened);
}

sb_error open_new_name(sb_arena *arena, const char *name, const wchar_t **wide)
{
    const char *flaw = *name ? names_unstorable(name, strlen(name)) : "is empty";
    if (flaw)
        return error_remedy(error_new(SB_DENIED, "the name %.1024s %s", name, flaw), "Choose another name.");
    *wide = windows_wide(arena, name);
    return SB_OK;
}

// Merely opening a network path would offer the caller's credentials to its server.
sb_error open_callers_path(const char *path, ACCESS_MASK access, os_handle *opened)
{
    SB_SCOPED_ARENA arena = {0};
    const wchar_t *wide = windows_long_path(&arena, path);
    const char *full = windows_portable_path(&arena, wide);
    *opened = OS_NONE;
    if (os_root_size(full) != strlen("C:/"))
        return error_remedy(error_new(SB_UNSUPPORTED, "%s is a network path or a device", path),
                            "Use a directory on a local NTFS volume.");
    if (strchr(full + 2, ':'))
        return error_remedy(error_new(SB_UNSUPPORTED, "%s names a stream", path), "Name a directory.");
    return windows_opened(CreateFileW(wide, access | FILE_READ_ATTRIBUTES, NT_SHARE_ALL, NULL, OPEN_EXISTING,
                                      FILE_FLAG_BACKUP_SEMANTICS, NULL),
                          path, opened);
}

sb_error windows_final_path(sb_arena *arena, os_handle handle, const char **path)
{
    SB_SCOPED_ARENA scratch = {0};
    for (DWORD room = MAX_PATH;;) {
        wchar_t *wide = SB_NEW(&scratch, wchar_t, room);
        DWORD count = GetFinalPathNameByHandleW(windows_handle(handle), wide, room, VOLUME_NAME_DOS);
        WINDOWS_TRY(count, "find", "the name of a file");
        if (count < room) {
            count -= wide[count - 1] == '\\' && wide[count - 2] != ':';
            wide[count] = 0;
            *path = windows_portable_path(arena, wide);
            return SB_OK;
        }
        room = count + 1;
    }
}

// NT has no "..". Whoever needs the same parent as before compares identities.
sb_error os_open_above(os_dir dir, os_dir *opened)
{
    SB_SCOPED_ARENA arena = {0};
    ULONG size = sizeof(UNICODE_STRING) + (LONGEST_PATH + 1) * sizeof(wchar_t);
    UNICODE_STRING *name = arena_alloc(&arena, size + sizeof(wchar_t));
    *opened = OS_NONE;
    NT_TRY(NtQueryObject(windows_handle(dir), ObjectNameInformation, name, size, &size), "open", "..");
    size_t count = name->Length / sizeof(wchar_t);
    while (count && name->Buffer[count - 1] == '\\')
        count--;
    while (count && name->Buffer[count - 1] != '\\')
        count--;
    if (!count)
        return missing("..");
    name->Buffer[count] = 0;
    NT_TRY(open_native(OS_NONE, name->Buffer, (open_order){OPEN_DIRECTORY, FILE_DIRECTORY_FILE}, opened),
           "open", "..");
    return SB_OK;
}

NTSTATUS open_set_basic(os_handle handle, FILE_BASIC_INFORMATION basic)
{
    NTSTATUS status = nt_set(handle, FileBasicInformation, &basic, sizeof basic);
    if (status != NT_ACCESS_DENIED)
        return status;
    OS_SCOPED os_handle writable = OS_NONE;
    status = open_native(handle, L"", (open_order){FILE_WRITE_ATTRIBUTES}, &writable);
    return NT_SUCCESS(status) ? nt_set(writable, FileBasicInformation, &basic, sizeof basic) : status;
}
