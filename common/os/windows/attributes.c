// A moved file keeps its ACL, so one that was staged in the state root has to be given the workspace's.
#include "common/os/attributes.h"

#include "common/os/file.h"
#include "common/os/windows/open.h"

#include <sddl.h>
#include <stdlib.h>

enum {
    WHOSE_AND_ACL = OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
    KEPT_ATTRIBUTES = FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED,
    STREAM_LIST_MAX = 256 * 1024,
};

static SB_RESULT read_security(sb_arena *arena, os_handle entry, sb_bytes *security)
{
    OS_SCOPED os_handle readable = OS_NONE;
    NT_TRY(open_native(entry, L"", (open_order){READ_CONTROL}, &readable), "read the ACL of", "a file");
    for (DWORD size = 512;;) {
        *security = (sb_bytes){arena_alloc(arena, size), size};
        if (GetKernelObjectSecurity(windows_handle(readable), WHOSE_AND_ACL, (void *)security->data, size,
                                    &size))
            return SB_OK;
        WINDOWS_TRY(GetLastError() == ERROR_INSUFFICIENT_BUFFER, "read the ACL of", "a file");
    }
}

static SECURITY_DESCRIPTOR_CONTROL control_of(const void *security)
{
    SECURITY_DESCRIPTOR_CONTROL control = 0;
    DWORD revision;
    GetSecurityDescriptorControl((void *)security, &control, &revision);
    return control;
}

// SetSecurityInfo would inherit again from the present parent, and walk a directory. This stores the very
// ACL, and keeps its mark of being inherited only if asked to.
static SB_RESULT write_acl(os_handle entry, void *security)
{
    OS_SCOPED os_handle writable = OS_NONE;
    if (control_of(security) & SE_DACL_AUTO_INHERITED)
        SetSecurityDescriptorControl(security, SE_DACL_AUTO_INHERIT_REQ, SE_DACL_AUTO_INHERIT_REQ);
    NT_TRY(open_native(entry, L"", (open_order){WRITE_DAC}, &writable), "set the ACL of", "a file");
    WINDOWS_TRY(SetKernelObjectSecurity(windows_handle(writable), DACL_SECURITY_INFORMATION, security),
                "set the ACL of", "a file");
    return SB_OK;
}

const void *attributes_private(sb_arena *arena)
{
    char *user;
    void *security;
    ULONG size;
    if (!ConvertSidToStringSidA(windows_user_sid(), &user) ||
        !ConvertStringSecurityDescriptorToSecurityDescriptorA(
            arena_format(arena, "D:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)", user), SDDL_REVISION_1, &security,
            &size))
        abort(); // only for want of memory
    const void *copy = arena_copy(arena, security, size);
    LocalFree(user);
    LocalFree(security);
    return copy;
}

sb_error os_read_legacy(sb_arena *arena, os_dir dir, os_legacy *legacy)
{
    *legacy = (os_legacy){0};
    return read_security(arena, dir, &legacy->acl);
}

static SB_RESULT inherit(sb_arena *arena, sb_bytes parent, os_kind kind, sb_bytes *security)
{
    GENERIC_MAPPING rights = {FILE_GENERIC_READ, FILE_GENERIC_WRITE, FILE_GENERIC_EXECUTE, FILE_ALL_ACCESS};
    WINDOWS_SCOPED HANDLE token = NULL;
    PSECURITY_DESCRIPTOR made;
    WINDOWS_TRY(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
                    CreatePrivateObjectSecurityEx((void *)parent.data, NULL, &made, NULL,
                                                  kind == OS_DIRECTORY, SEF_DACL_AUTO_INHERIT, token,
                                                  &rights),
                "derive the ACL of", "a file");
    DWORD size = GetSecurityDescriptorLength(made);
    *security = (sb_bytes){arena_copy(arena, made, size), size};
    DestroyPrivateObjectSecurity(&made);
    return SB_OK;
}

// An entry of an ACL may be meant for one level only.
sb_error os_legacy_below(sb_arena *arena, const os_legacy *legacy, const os_legacy **below)
{
    os_legacy *inner = SB_NEW(arena, os_legacy, 1);
    *below = inner;
    return inherit(arena, legacy->acl, OS_DIRECTORY, &inner->acl);
}

sb_error os_apply_legacy(const os_legacy *legacy, os_handle entry, os_kind kind)
{
    SB_SCOPED_ARENA arena = {0};
    sb_bytes security = {0};
    SB_TRY(inherit(&arena, legacy->acl, kind, &security));
    return write_acl(entry, (void *)security.data);
}

static SB_RESULT copy_stream(os_handle from, os_handle to, const FILE_STREAM_INFO *stream)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_file source = OS_NONE, copy = OS_NONE;
    const char *name = windows_text(&arena, stream->StreamName, stream->StreamNameLength / sizeof(wchar_t));
    const wchar_t *wide = windows_wide(&arena, name);
    if (name[1] == ':') // the content itself
        return SB_OK;
    NT_TRY(open_native(from, wide, (open_order){FILE_READ_DATA}, &source), "read the stream", name);
    NT_TRY(open_native(to, wide, (open_order){FILE_GENERIC_WRITE, 0, FILE_OVERWRITE_IF}, &copy),
           "write the stream", name);
    SB_TRY(os_copy_content(source, copy, (uint64_t)stream->StreamSize.QuadPart));
    return os_flush(copy);
}

// Named streams, such as the mark on a download, are what extended attributes are elsewhere.
static SB_RESULT copy_streams(os_handle from, os_handle to)
{
    SB_SCOPED_BUFFER room = {0};
    uint8_t *list = buffer_reserve(&room, STREAM_LIST_MAX);
    IO_STATUS_BLOCK io = {0};
    NTSTATUS status =
        NtQueryInformationFile(windows_handle(from), &io, list, STREAM_LIST_MAX, FileStreamInformation);
    if (nt_is_unknown(status))
        return SB_OK;
    NT_TRY(status, "list the streams of", "a file");
    for (size_t at = 0, next = io.Information; next; at += next) {
        const FILE_STREAM_INFO *stream = (const void *)(list + at);
        SB_TRY(copy_stream(from, to, stream));
        next = stream->NextEntryOffset;
    }
    return SB_OK;
}

static SB_RESULT set_kept_attributes(os_handle entry, ULONG wanted)
{
    FILE_BASIC_INFORMATION now;
    NT_TRY(nt_query(entry, FileBasicInformation, &now, sizeof now), "examine", "a file");
    if (!((now.FileAttributes ^ wanted) & KEPT_ATTRIBUTES))
        return SB_OK;
    wanted =
        (wanted & KEPT_ATTRIBUTES) | (now.FileAttributes & FILE_ATTRIBUTE_READONLY) | FILE_ATTRIBUTE_ARCHIVE;
    NT_TRY(open_set_basic(entry, (FILE_BASIC_INFORMATION){.FileAttributes = wanted}), "set the attributes of",
           "a file");
    return SB_OK;
}

// The ACL goes last: it may allow no more writing.
sb_error os_copy_attributes(os_handle from, os_handle to)
{
    SB_SCOPED_ARENA arena = {0};
    FILE_BASIC_INFORMATION basic;
    sb_bytes security = {0};
    NT_TRY(nt_query(from, FileBasicInformation, &basic, sizeof basic), "examine", "a file");
    SB_TRY(copy_streams(from, to));
    SB_TRY(set_kept_attributes(to, basic.FileAttributes));
    SB_TRY(read_security(&arena, from, &security));
    return write_acl(to, (void *)security.data);
}

sb_error os_clear_attributes(os_handle entry)
{
    SB_SCOPED_ARENA arena = {0};
    SB_TRY(write_acl(entry, (void *)attributes_private(&arena)));
    return set_kept_attributes(entry, 0);
}

static sb_bytes acl_of(const void *security)
{
    ACL *acl = NULL;
    BOOL present, defaulted;
    GetSecurityDescriptorDacl((void *)security, &present, &acl, &defaulted);
    return (sb_bytes){(const uint8_t *)acl, acl ? acl->AclSize : 0};
}

// What an elevated process creates belongs to the administrators.
sb_error os_make_private(os_dir dir)
{
    SB_SCOPED_ARENA arena = {0};
    sb_bytes security = {0};
    PSID owner;
    BOOL defaulted;
    SB_TRY(volume_check(dir));
    SB_TRY(read_security(&arena, dir, &security));
    WINDOWS_TRY(GetSecurityDescriptorOwner((void *)security.data, &owner, &defaulted), "examine", "it");
    if (!owner ||
        !(EqualSid(owner, windows_user_sid()) || IsWellKnownSid(owner, WinBuiltinAdministratorsSid)))
        return error_new(SB_PERMISSION, "it belongs to another user");
    const void *wanted = attributes_private(&arena);
    if (control_of(security.data) & SE_DACL_PROTECTED && bytes_equal(acl_of(security.data), acl_of(wanted)))
        return SB_OK;
    return write_acl(dir, (void *)wanted);
}
