#include "launcher/windows/access.h"

#include "common/base/digest.h"
#include "launcher/windows/mutex.h"

#include <aclapi.h>
#include <string.h>

#define FOR_CHILDREN (OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE | INHERIT_ONLY_ACE)

// Named capabilities are S-1-15-3-1024 and a SHA-256.
enum { NAMED_CAPABILITY = 1024 };
// S-1-15-2-1 and -2. Despite its name, the second stands for every container too.
enum { ALL_PACKAGES = 1, ALL_RESTRICTED_PACKAGES = 2 };

typedef struct {
    sb_arena arena;
    const char *path;
    wchar_t *wide;
    PSECURITY_DESCRIPTOR descriptor;
    SECURITY_DESCRIPTOR_CONTROL control;
    PACL list; // NULL if the file has none, as on FAT
} file_access;

#define SCOPED_ACCESS __attribute__((cleanup(release))) file_access

static void release(file_access *file)
{
    LocalFree(file->descriptor);
    arena_release(&file->arena);
}

static SID *package_sid(sb_arena *arena, BYTE count, DWORD kind, DWORD first)
{
    SID *sid = arena_alloc(arena, SECURITY_MAX_SID_SIZE);
    *sid = (SID){SID_REVISION, count, {SECURITY_APP_PACKAGE_AUTHORITY}, {kind}};
    *GetSidSubAuthority(sid, 1) = first;
    return sid;
}

PSID access_capability(sb_arena *arena, const char *name)
{
    sb_digest digest = digest_pair(bytes_of("ycode-sandbox:"), bytes_of(name));
    SID *sid =
        package_sid(arena, 2 + SHA256_SIZE / sizeof(DWORD), SECURITY_CAPABILITY_BASE_RID, NAMED_CAPABILITY);
    memcpy(GetSidSubAuthority(sid, 2), digest.bytes, SHA256_SIZE);
    return sid;
}

static SB_RESULT check(DWORD outcome, const char *operation, const char *path)
{
    SetLastError(outcome);
    return outcome == ERROR_SUCCESS ? SB_OK : windows_error(operation, path);
}

static SB_RESULT load(const char *path, file_access *file)
{
    DWORD revision;
    file->path = path;
    file->wide = (wchar_t *)windows_long_path(&file->arena, path);
    SB_TRY(check(GetNamedSecurityInfoW(file->wide, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL,
                                       &file->list, NULL, &file->descriptor),
                 "read the access list of", path));
    WINDOWS_TRY(GetSecurityDescriptorControl(file->descriptor, &file->control, &revision),
                "read the access list of", path);
    return SB_OK;
}

// NULL after the last.
static ACCESS_ALLOWED_ACE *entry_at(PACL list, DWORD index)
{
    void *entry;
    return list && index < list->AceCount && GetAce(list, index, &entry) ? entry : NULL;
}

static bool allows(ACCESS_ALLOWED_ACE *entry, PSID sid)
{
    return entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && EqualSid(&entry->SidStart, sid);
}

// What its own entries with exactly these flags allow.
static ACCESS_MASK given(const file_access *file, PSID sid, BYTE flags)
{
    ACCESS_MASK mask = 0;
    ACCESS_ALLOWED_ACE *entry;
    for (DWORD i = 0; (entry = entry_at(file->list, i)); i++)
        if (allows(entry, sid) && entry->Header.AceFlags == flags)
            mask |= entry->Mask;
    return mask;
}

// Windows may store two entries that have the same mask as one.
static bool has(const file_access *file, const access_grant *grant)
{
    ACCESS_MASK both = given(file, grant->sid, FOR_CHILDREN & ~INHERIT_ONLY_ACE);
    return (both | given(file, grant->sid, 0)) == grant->itself &&
           (both | given(file, grant->sid, FOR_CHILDREN)) == grant->below;
}

static bool add_others(PACL list, file_access *file, const access_grant *grant, bool inherited)
{
    ACCESS_ALLOWED_ACE *entry;
    for (DWORD i = 0; (entry = entry_at(file->list, i)); i++) {
        if ((bool)(entry->Header.AceFlags & INHERITED_ACE) != inherited ||
            (allows(entry, grant->sid) && (!inherited || grant->apart)))
            continue;
        ACE_HEADER *copy = arena_copy(&file->arena, entry, entry->Header.AceSize);
        if (grant->apart)
            copy->AceFlags &= ~INHERITED_ACE;
        if (!AddAce(list, list->AclRevision, MAXDWORD, copy, copy->AceSize))
            return false;
    }
    return true;
}

static bool add_ours(PACL list, PSID sid, BYTE flags, ACCESS_MASK mask)
{
    return !mask || AddAccessAllowedAceEx(list, ACL_REVISION, flags, mask, sid);
}

// Everyone else's entries keep their order, with the inherited ones last.
static SB_RESULT rebuild(file_access *file, const access_grant *grant, ACCESS_MASK itself, PACL *list)
{
    DWORD size = file->list->AclSize + 2 * (sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE);
    *list = arena_alloc(&file->arena, size);
    WINDOWS_TRY(InitializeAcl(*list, size, file->list->AclRevision) &&
                    add_others(*list, file, grant, false) && add_ours(*list, grant->sid, 0, itself) &&
                    add_ours(*list, grant->sid, FOR_CHILDREN, grant->below) &&
                    add_others(*list, file, grant, true),
                "extend the access list of", file->path);
    return SB_OK;
}

static bool is_protected(const file_access *file, const access_grant *grant)
{
    return grant->apart || file->control & SE_DACL_PROTECTED;
}

static SB_RESULT store_below(file_access *file, const access_grant *grant)
{
    PACL list;
    SB_TRY(rebuild(file, grant, 0, &list));
    SECURITY_INFORMATION parts =
        DACL_SECURITY_INFORMATION | (is_protected(file, grant) ? PROTECTED_DACL_SECURITY_INFORMATION
                                                               : UNPROTECTED_DACL_SECURITY_INFORMATION);
    return check(SetNamedSecurityInfoW(file->wide, SE_FILE_OBJECT, parts, NULL, NULL, list, NULL),
                 "change the access list of", file->path);
}

// Unlike SetNamedSecurityInfo, this call does not walk the tree. It keeps the mark of automatic
// inheritance only on request.
static SB_RESULT store_itself(file_access *file, const access_grant *grant)
{
    SECURITY_DESCRIPTOR descriptor = {.Revision = SECURITY_DESCRIPTOR_REVISION, .Control = SE_DACL_PRESENT};
    SB_TRY(rebuild(file, grant, grant->itself, &descriptor.Dacl));
    if (file->control & SE_DACL_AUTO_INHERITED)
        descriptor.Control |= SE_DACL_AUTO_INHERITED | SE_DACL_AUTO_INHERIT_REQ;
    if (is_protected(file, grant))
        descriptor.Control |= SE_DACL_PROTECTED;
    WINDOWS_TRY(SetFileSecurityW(file->wide, DACL_SECURITY_INFORMATION, &descriptor),
                "change the access list of", file->path);
    return SB_OK;
}

// The directory's own entry comes last, so a walk that was cut short is done again.
static SB_RESULT change(const access_grant *grant, bool walk)
{
    SCOPED_ACCESS file = {0};
    SCOPED_MUTEX mutex = NULL;
    SB_TRY(mutex_take(digest_name(&file.arena, bytes_of(grant->path)), &mutex));
    SB_TRY(load(grant->path, &file));
    if (!file.list)
        return grant->itself ? error_new(SB_UNSUPPORTED, "%s has no access list", grant->path) : SB_OK;
    bool is_so = has(&file, grant);
    if (is_so && (grant->itself || !walk))
        return SB_OK;
    // What we may not change, and does not name the SID, was never given.
    sb_error error = walk ? store_below(&file, grant) : SB_OK;
    SB_TRY(is_so ? error_unless(error, SB_PERMISSION) : error);
    return grant->itself || !walk ? store_itself(&file, grant) : SB_OK;
}

sb_error access_give(const access_grant *grant)
{
    return change(grant, grant->below);
}

sb_error access_take_back(const char *path, PSID sid, bool below)
{
    return error_unless(change(&(access_grant){path, sid}, below), SB_NOT_FOUND);
}

static bool lets_read(const file_access *file, PSID sid)
{
    ACCESS_ALLOWED_ACE *entry;
    bool lets = !file->list;
    for (DWORD i = 0; (entry = entry_at(file->list, i)); i++)
        lets |= allows(entry, sid) && entry->Mask & (FILE_READ_DATA | GENERIC_READ | GENERIC_ALL);
    return lets;
}

sb_error access_lets_read(const char *path, PSID sid, bool *lets)
{
    SCOPED_ACCESS file = {0};
    SB_TRY(load(path, &file));
    *lets = lets_read(&file, sid);
    return SB_OK;
}

sb_error access_is_public(const char *path, bool *is_public)
{
    SCOPED_ACCESS file = {0};
    SB_TRY(load(path, &file));
    *is_public =
        lets_read(&file, package_sid(&file.arena, 2, SECURITY_APP_PACKAGE_BASE_RID, ALL_PACKAGES)) ||
        lets_read(&file, package_sid(&file.arena, 2, SECURITY_APP_PACKAGE_BASE_RID, ALL_RESTRICTED_PACKAGES));
    return SB_OK;
}
