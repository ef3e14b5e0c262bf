#include "common/os/dir.h"

#include "common/base/text.h"
#include "common/os/file.h"
#include "common/os/names.h"
#include "common/os/windows/open.h"

#include <stdlib.h>
#include <string.h>

// With its last slash, without which a drive would mean its current directory.
static const char *directory_of(sb_arena *arena, const char *path, const char **name)
{
    const char *slash = strrchr(path, '/');
    *name = slash ? slash + 1 : path;
    return arena_copy(arena, path, (size_t)(*name - path));
}

// Wine names no file whose path is longer than MAX_PATH. What is no link has its parent's path and its own
// name.
static SB_RESULT resolve_by_parent(sb_arena *arena, const char *path, sb_error cause, const char **real)
{
    OS_SCOPED os_dir parent = OS_NONE;
    const char *name, *above = directory_of(arena, path, &name), *stored;
    os_kind kind;
    if (strlen(above) <= os_root_size(above) || os_open_root(above, &parent) ||
        open_look_up(arena, parent, name, &stored, &kind) || !stored || kind == OS_SPECIAL)
        return cause;
    SB_TRY(os_resolve(arena, arena_copy(arena, above, strlen(above) - 1), &above));
    *real = arena_format(arena, "%s/%s", above, stored);
    return SB_OK;
}

sb_error os_resolve(sb_arena *arena, const char *path, const char **real)
{
    OS_SCOPED os_handle handle = OS_NONE;
    SB_TRY(open_callers_path(path, 0, &handle));
    sb_error error = windows_final_path(arena, handle, real);
    return error && error->native == ERROR_MORE_DATA ? resolve_by_parent(arena, path, error, real) : error;
}

sb_error os_open_root(const char *path, os_dir *opened)
{
    OS_SCOPED os_dir dir = OS_NONE;
    FILE_BASIC_INFORMATION basic;
    *opened = OS_NONE;
    SB_TRY(open_callers_path(path, OPEN_DIRECTORY, &dir));
    NT_TRY(nt_query(dir, FileBasicInformation, &basic, sizeof basic), "examine", path);
    if (!(basic.FileAttributes & FILE_ATTRIBUTE_DIRECTORY))
        return error_native(SB_NOT_FOUND, "open", path, ERROR_DIRECTORY, "Not a directory");
    *opened = os_take(&dir);
    return SB_OK;
}

static SB_RESULT make_directory(os_dir dir, const char *name, const void *security)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir made = OS_NONE;
    const wchar_t *wide;
    open_order order = {0, FILE_DIRECTORY_FILE, FILE_CREATE, .security = security};
    SB_TRY(open_new_name(&arena, name, &wide));
    NT_TRY(open_native(dir, wide, order, &made), "create", name);
    return SB_OK;
}

// Flushed, since a journal is worth nothing if power loss can take its directory.
sb_error os_make_private_root(const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    const char *name, *above = directory_of(&arena, path, &name), *flaw = os_name_flaw(name, strlen(name));
    sb_error error = os_open_root(path, &dir);
    if (!error_is(error, SB_NOT_FOUND) || !*name || !*above)
        return error;
    if (flaw)
        return error_new(SB_DENIED, "the name %s %s", name, flaw);
    if (strlen(above) > os_root_size(above))
        SB_TRY(os_make_private_root(arena_copy(&arena, above, strlen(above) - 1)));
    SB_TRY(os_open_root(above, &dir));
    SB_TRY(volume_check(dir));
    SB_TRY(error_unless(make_directory(dir, name, attributes_private(&arena)), SB_EXISTS));
    return os_flush(dir);
}

sb_error os_open_beneath(os_dir dir, const char *path, os_dir *opened)
{
    SB_SCOPED_ARENA arena = {0};
    *opened = OS_NONE;
    if (os_root_size(path) || *path == '/' || strstr(arena_format(&arena, "/%s/", path), "/../"))
        return error_native(SB_CROSS_DEVICE, "open", path, 0, "It is not beneath its directory");
    return open_existing(dir, path, (open_order){OPEN_DIRECTORY, FILE_DIRECTORY_FILE}, opened);
}

// Another volume can be mounted only at a reparse point.
sb_error os_open_mounted(os_dir dir, const char *path, os_dir *opened)
{
    return os_open_beneath(dir, path, opened);
}

static SB_RESULT is_reparse_point(os_dir dir, const char *name, bool *is)
{
    SB_SCOPED_ARENA arena = {0};
    const char *stored;
    os_kind kind;
    SB_TRY(open_look_up(&arena, dir, name, &stored, &kind));
    *is = stored && kind == OS_SPECIAL;
    return SB_OK;
}

static uint32_t mode_of(ULONG attributes)
{
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? 0755 : attributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0644;
}

// An ACL can forbid even a look at a file, which must not stop a walk of its directory.
static SB_RESULT status_as_listed(os_dir dir, const char *name, sb_error denial, os_status *status)
{
    SB_SCOPED_ARENA arena = {0};
    FILE_ID_FULL_DIR_INFORMATION entry;
    const char *stored;
    os_status parent;
    if (open_find(&arena, dir, name, &stored, &entry) || !stored || !text_equal(stored, name) ||
        os_status_of(dir, &parent))
        return denial;
    *status = (os_status){
        .kind = open_kind(entry.FileAttributes),
        .mode = mode_of(entry.FileAttributes),
        .links = 1,
        .size = (uint64_t)entry.EndOfFile.QuadPart,
        .inode = (uint64_t)entry.FileId.QuadPart,
        .device = parent.device,
        .mtime = nt_nanoseconds(entry.LastWriteTime.QuadPart),
        .ctime = nt_nanoseconds(entry.ChangeTime.QuadPart),
    };
    return SB_OK;
}

// A listing has the attributes right, but NTFS brings its sizes and times up to date only lazily.
sb_error os_status_at(os_dir dir, const char *name, os_status *status)
{
    OS_SCOPED os_handle handle = OS_NONE;
    bool reparses = false;
    *status = (os_status){OS_ABSENT};
    sb_error error = open_existing(dir, name, (open_order){0}, &handle);
    if (error)
        return error->code == SB_PERMISSION ? status_as_listed(dir, name, error, status)
                                            : error_unless(error, SB_NOT_FOUND);
    SB_TRY(os_status_of(handle, status));
    // Wine shows a link to a directory as a reparse point only there.
    if (status->kind == OS_DIRECTORY)
        SB_TRY(is_reparse_point(dir, name, &reparses));
    status->kind = reparses ? OS_SPECIAL : status->kind;
    return SB_OK;
}

// A file's id holds a count of its record's uses, and so is an identity by itself. The time of creation
// would spoil it: NTFS passes that on to whichever file takes a name next.
sb_error os_status_of(os_handle handle, os_status *status)
{
    FILE_ALL_INFORMATION all;
    FILE_ID_INFO id;
    NTSTATUS answer = nt_query(handle, FileAllInformation, &all, sizeof all);
    *status = (os_status){OS_ABSENT};
    if (answer != NT_BUFFER_OVERFLOW) // which says only that the name did not fit
        NT_TRY(answer, "examine", "a file");
    ULONG attributes = all.BasicInformation.FileAttributes;
    bool has_volume = GetFileInformationByHandleEx(windows_handle(handle), FileIdInfo, &id, sizeof id);
    *status = (os_status){
        .kind = open_kind(attributes),
        .mode = mode_of(attributes),
        .links = all.StandardInformation.NumberOfLinks,
        .size = (uint64_t)all.StandardInformation.EndOfFile.QuadPart,
        .inode = (uint64_t)all.InternalInformation.IndexNumber.QuadPart,
        .device = has_volume ? id.VolumeSerialNumber : 0,
        .mtime = nt_nanoseconds(all.BasicInformation.LastWriteTime.QuadPart),
        .ctime = nt_nanoseconds(all.BasicInformation.ChangeTime.QuadPart),
    };
    return SB_OK;
}

// Another system may have left a name that Windows cannot open.
static void add_entry(sb_arena *arena, const FILE_ID_BOTH_DIR_INFO *native, os_entries *entries)
{
    const char *name = windows_text(arena, native->FileName, native->FileNameLength / sizeof(wchar_t));
    os_kind kind = names_unstorable(name, strlen(name)) ? OS_SPECIAL : open_kind(native->FileAttributes);
    if (!text_equal(name, ".") && !text_equal(name, ".."))
        SB_PUSH(arena, entries, (os_entry){name, (uint64_t)native->FileId.QuadPart, kind});
}

// The position is a handle's, so each listing has a handle of its own.
sb_error os_list(sb_arena *arena, os_dir dir, os_entries *entries)
{
    _Alignas(8) char block[32 * 1024];
    OS_SCOPED os_dir listing = OS_NONE;
    *entries = (os_entries){0};
    SB_TRY(error_unless(os_open_beneath(dir, "", &listing), SB_NOT_FOUND)); // removed while it was open
    while (listing != OS_NONE) {
        IO_STATUS_BLOCK io;
        NTSTATUS status =
            NtQueryDirectoryFile(windows_handle(listing), NULL, NULL, NULL, &io, block, sizeof block,
                                 FileIdBothDirectoryInformation, FALSE, NULL, FALSE);
        if (status == NT_NO_MORE_FILES || status == NT_NO_SUCH_FILE)
            break;
        NT_TRY(status, "list", "a directory");
        for (size_t at = 0, next = 1; next; at += next) {
            const FILE_ID_BOTH_DIR_INFO *native = (const void *)(block + at);
            add_entry(arena, native, entries);
            next = native->NextEntryOffset;
        }
    }
    if (entries->count > 1)
        qsort(entries->items, entries->count, sizeof(os_entry), text_order);
    return SB_OK;
}

sb_error os_spell_as_stored(sb_arena *arena, os_dir dir, const char *path, const char **spelled)
{
    SB_SCOPED_BUFFER whole = {0};
    OS_SCOPED os_dir reached = OS_NONE;
    while (*path && dir != OS_NONE) {
        OS_SCOPED os_dir previous = os_take(&reached);
        size_t size = strcspn(path, "/");
        const char *stored;
        os_kind kind;
        SB_TRY(open_look_up(arena, dir, arena_copy(arena, path, size), &stored, &kind));
        if (!stored)
            break;
        buffer_format(&whole, "%s%s", stored, path[size] ? "/" : "");
        path += size + (path[size] == '/');
        if (*path && kind == OS_DIRECTORY)
            SB_TRY(error_unless(os_open_beneath(dir, stored, &reached), SB_NOT_FOUND));
        dir = reached;
    }
    *spelled = arena_format(arena, "%s%s", buffer_text(&whole), path);
    return SB_OK;
}

// Symbolic links and junctions are OS_SPECIAL here, like every reparse point.
const bool os_has_symlinks = false;
const bool os_moves_directories_in_use = false;

sb_error os_read_link(sb_arena *arena, os_dir dir, const char *name, const char **target)
{
    (void)arena, (void)dir, (void)target;
    return error_native(SB_NOT_FOUND, "read the link", name, 0, "A reparse point is never followed");
}

sb_error os_make_link(os_dir dir, const char *name, const char *target)
{
    (void)dir, (void)target;
    return error_remedy(error_new(SB_UNSUPPORTED, "%s is a link, and none is made on Windows", name),
                        "Use a copy of the file.");
}

sb_error os_make_dir(os_dir dir, const char *name)
{
    return make_directory(dir, name, NULL);
}

sb_error os_set_mode_at(os_dir dir, const char *name, uint32_t mode)
{
    OS_SCOPED os_handle handle = OS_NONE;
    SB_TRY(open_existing(dir, name, (open_order){0}, &handle));
    return os_set_mode(handle, mode);
}

sb_error os_set_time_at(os_dir dir, const char *name, int64_t mtime)
{
    OS_SCOPED os_handle handle = OS_NONE;
    SB_TRY(open_existing(dir, name, (open_order){0}, &handle));
    return os_set_time(handle, mtime);
}
