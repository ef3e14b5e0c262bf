#include "tests/launch/windows/fakes.h"

#include "common/base/text.h"
#include "tests/unit/support/fixture.h"

#include <aclapi.h>
#include <sddl.h>

// windows.mk has the linker wrap each name that follows FAKE.
#define FAKE(result, name, ...)                          \
    extern __typeof__(name) *__real___imp_##name;        \
    static result WINAPI fake_##name(__VA_ARGS__);       \
    __typeof__(name) *__wrap___imp_##name = fake_##name; \
    static result WINAPI fake_##name(__VA_ARGS__)
#define REAL(name) __real___imp_##name

#define INTERNET_CLIENT "S-1-15-3-1"

fake_windows fake;

enum { PROCESS_ID = 0x7ffc };

static HANDLE process, thread, token, member;

static bool succeeds(const char *call)
{
    SB_PUSH(&fixture_arena, &fake.calls, call);
    if (fake.calls.count != fake.failing_call &&
        !(fake.failing_always && text_equal(call, fake.failing_always)))
        return true;
    SetLastError(ERROR_NO_SYSTEM_RESOURCES);
    return false;
}

static const char *text_of(const wchar_t *wide)
{
    return windows_text(&fixture_arena, wide, SIZE_MAX);
}

static void making(const char *what)
{
    if (fake.before_making)
        fake.before_making(what);
}

static HANDLE given_out(HANDLE handle)
{
    SB_PUSH(&fixture_arena, &fake.open_handles, handle);
    return handle;
}

static HANDLE new_handle(void)
{
    return given_out(CreateEventW(NULL, TRUE, FALSE, NULL));
}

PSID fake_sid(const char *text)
{
    PSID sid;
    cr_assert(ConvertStringSidToSidA(text, &sid));
    return sid;
}

FAKE(BOOL, CloseHandle, HANDLE handle)
{
    for (size_t i = 0; fake.armed && i < fake.open_handles.count; i++)
        if (fake.open_handles.items[i] == handle)
            fake.open_handles.items[i] = fake.open_handles.items[--fake.open_handles.count];
    process = handle == process ? NULL : process;
    member = handle == member ? NULL : member;
    if (fake.armed && handle == fake.job && fake.lie != OUTSIDE_JOB &&
        fake.limits.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
        fake.alive = false;
    return REAL(CloseHandle)(handle);
}

// Profiles

static HRESULT WINAPI create_profile(PCWSTR name, PCWSTR title, PCWSTR words,
                                     SID_AND_ATTRIBUTES *capabilities, DWORD count, PSID *sid)
{
    static DWORD serial;
    cr_assert(wcslen(name) <= 64 && *title && *words && !capabilities && !count);
    if (!succeeds("CreateAppContainerProfile"))
        return HRESULT_FROM_WIN32(GetLastError());
    making(text_of(name));
    SB_PUSH(&fixture_arena, &fake.profiles, text_of(name));
    SID_IDENTIFIER_AUTHORITY authority = {SECURITY_APP_PACKAGE_AUTHORITY};
    cr_assert(AllocateAndInitializeSid(&authority, 8, 2, ++serial, 2, 3, 4, 5, 6, 7, sid));
    fake.package = arena_copy(&fixture_arena, *sid, GetLengthSid(*sid));
    return S_OK;
}

static HRESULT WINAPI delete_profile(PCWSTR name)
{
    if (!succeeds("DeleteAppContainerProfile"))
        return HRESULT_FROM_WIN32(GetLastError());
    for (size_t i = 0; i < fake.profiles.count; i++)
        if (text_equal(fake.profiles.items[i], text_of(name)))
            fake.profiles.items[i] = fake.profiles.items[--fake.profiles.count];
    return S_OK;
}

FAKE(FARPROC, GetProcAddress, HMODULE module, LPCSTR name)
{
    if (fake.armed && text_equal(name, "CreateAppContainerProfile"))
        return (FARPROC)(void *)create_profile;
    if (fake.armed && text_equal(name, "DeleteAppContainerProfile"))
        return (FARPROC)(void *)delete_profile;
    return fake.armed && text_equal(name, "wine_get_version") ? NULL : REAL(GetProcAddress)(module, name);
}

FAKE(HANDLE, CreateMutexExW, SECURITY_ATTRIBUTES *security, LPCWSTR name, DWORD flags, DWORD access)
{
    if (!fake.armed)
        return REAL(CreateMutexExW)(security, name, flags, access);
    return succeeds("CreateMutexEx") ? given_out(REAL(CreateMutexExW)(security, name, flags, access)) : NULL;
}

// Drives

FAKE(DWORD, QueryDosDeviceW, LPCWSTR name, LPWSTR target, DWORD capacity)
{
    if (!fake.armed)
        return REAL(QueryDosDeviceW)(name, target, capacity);
    SB_EACH(drive, fake.drives)
        if (text_equal(drive->name, text_of(name)))
            return (DWORD)MultiByteToWideChar(CP_UTF8, 0, drive->value, -1, target, (int)capacity);
    SetLastError(ERROR_FILE_NOT_FOUND);
    return 0;
}

FAKE(BOOL, DefineDosDeviceW, DWORD flags, LPCWSTR name, LPCWSTR target)
{
    bool removal = flags & DDD_REMOVE_DEFINITION;
    cr_assert(fake.armed && flags & DDD_RAW_TARGET_PATH && wcsncmp(target, L"\\??\\", 4) == 0);
    if (!succeeds(removal ? "RemoveDosDevice" : "DefineDosDevice"))
        return FALSE;
    if (!removal) {
        making(windows_portable_path(&fixture_arena, target + 4));
        SB_PUSH(&fixture_arena, &fake.drives, (fake_pair){text_of(name), text_of(target)});
        return TRUE;
    }
    SB_EACH(drive, fake.drives) {
        if (text_equal(drive->name, text_of(name)) &&
            (!(flags & DDD_EXACT_MATCH_ON_REMOVE) || text_equal(drive->value, text_of(target)))) {
            *drive = fake.drives.items[--fake.drives.count];
            return TRUE;
        }
    }
    SetLastError(ERROR_FILE_NOT_FOUND);
    return FALSE;
}

// Access lists

static PACL copy_of(const ACL *list)
{
    return arena_copy(&fixture_arena, list, list->AclSize);
}

fake_file *fake_file_at(const char *path)
{
    SB_EACH(file, fake.files)
        if (text_equal(file->path, path))
            return file;
    PACL list = arena_alloc(&fixture_arena, 256);
    cr_assert(InitializeAcl(list, 256, ACL_REVISION) &&
              AddAccessAllowedAceEx(list, ACL_REVISION,
                                    INHERITED_ACE | OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE,
                                    FILE_ALL_ACCESS, windows_user_sid()));
    SB_PUSH(&fixture_arena, &fake.files, (fake_file){path, list, SE_DACL_AUTO_INHERITED});
    return &fake.files.items[fake.files.count - 1];
}

ACCESS_MASK fake_allowed(const char *path, PSID sid, bool below)
{
    PACL list = fake_file_at(path)->list;
    ACCESS_MASK mask = 0;
    ACCESS_ALLOWED_ACE *entry;
    for (DWORD i = 0; i < list->AceCount && GetAce(list, i, (void **)&entry); i++)
        if (EqualSid(&entry->SidStart, sid) && (below ? entry->Header.AceFlags & OBJECT_INHERIT_ACE
                                                      : !(entry->Header.AceFlags & INHERIT_ONLY_ACE)))
            mask |= entry->Mask;
    return mask;
}

static fake_file *file_named(const wchar_t *name)
{
    bool exists = GetFileAttributesW(name) != INVALID_FILE_ATTRIBUTES;
    return exists ? fake_file_at(windows_portable_path(&fixture_arena, name)) : NULL;
}

FAKE(DWORD, GetNamedSecurityInfoW, LPCWSTR name, SE_OBJECT_TYPE type, SECURITY_INFORMATION parts, PSID *owner,
     PSID *group, PACL *list, PACL *audit, PSECURITY_DESCRIPTOR *descriptor)
{
    if (!fake.armed)
        return REAL(GetNamedSecurityInfoW)(name, type, parts, owner, group, list, audit, descriptor);
    fake_file *file = succeeds("GetNamedSecurityInfo") ? file_named(name) : NULL;
    if (!file)
        return GetLastError();
    SECURITY_DESCRIPTOR *made = *descriptor = LocalAlloc(LPTR, sizeof *made);
    *list = file->list ? copy_of(file->list) : NULL;
    *made = (SECURITY_DESCRIPTOR){SECURITY_DESCRIPTOR_REVISION, 0, file->control | SE_DACL_PRESENT,
                                  .Dacl = *list};
    return ERROR_SUCCESS;
}

static fake_file *store(const char *call, const wchar_t *name, PACL list)
{
    fake_file *file = succeeds(call) ? file_named(name) : NULL;
    cr_assert(list && IsValidAcl(list), "a missing list would let everyone in");
    if (!file || file->unchangeable) {
        SetLastError(file ? ERROR_ACCESS_DENIED : GetLastError());
        return NULL;
    }
    if (list->AceCount > file->list->AceCount)
        making(file->path);
    file->list = copy_of(list);
    return file;
}

FAKE(DWORD, SetNamedSecurityInfoW, LPWSTR name, SE_OBJECT_TYPE type, SECURITY_INFORMATION parts, PSID owner,
     PSID group, PACL list, PACL audit)
{
    if (!fake.armed)
        return REAL(SetNamedSecurityInfoW)(name, type, parts, owner, group, list, audit);
    fake_file *file = store("SetNamedSecurityInfo", name, list);
    if (!file)
        return GetLastError();
    file->walks++;
    file->control =
        SE_DACL_AUTO_INHERITED | (parts & PROTECTED_DACL_SECURITY_INFORMATION ? SE_DACL_PROTECTED : 0);
    return ERROR_SUCCESS;
}

FAKE(BOOL, SetFileSecurityW, LPCWSTR name, SECURITY_INFORMATION parts, PSECURITY_DESCRIPTOR descriptor)
{
    if (!fake.armed)
        return REAL(SetFileSecurityW)(name, parts, descriptor);
    const SECURITY_DESCRIPTOR *given = descriptor;
    fake_file *file = store("SetFileSecurity", name, given->Dacl);
    if (file)
        file->control =
            given->Control &
            (SE_DACL_PROTECTED | (given->Control & SE_DACL_AUTO_INHERIT_REQ ? SE_DACL_AUTO_INHERITED : 0));
    return file != NULL;
}

// The Job

FAKE(HANDLE, CreateJobObjectW, SECURITY_ATTRIBUTES *security, LPCWSTR name)
{
    if (!fake.armed)
        return REAL(CreateJobObjectW)(security, name);
    cr_assert(!security && !name, "the command could open or inherit its own Job");
    return succeeds("CreateJobObject") ? new_handle() : NULL;
}

FAKE(HANDLE, CreateIoCompletionPort, HANDLE file, HANDLE existing, ULONG_PTR key, DWORD threads)
{
    if (!fake.armed)
        return REAL(CreateIoCompletionPort)(file, existing, key, threads);
    return succeeds("CreateIoCompletionPort")
               ? given_out(REAL(CreateIoCompletionPort)(file, existing, key, threads))
               : NULL;
}

FAKE(BOOL, SetInformationJobObject, HANDLE job, JOBOBJECTINFOCLASS kind, void *value, DWORD size)
{
    if (!fake.armed)
        return REAL(SetInformationJobObject)(job, kind, value, size);
    if (!succeeds("SetInformationJobObject"))
        return FALSE;
    if (kind == JobObjectExtendedLimitInformation)
        fake.limits = *(JOBOBJECT_EXTENDED_LIMIT_INFORMATION *)value;
    if (kind == JobObjectBasicUIRestrictions)
        fake.desktop_limits = *(DWORD *)value;
    if (kind == JobObjectAssociateCompletionPortInformation && fake.report)
        PostQueuedCompletionStatus(((JOBOBJECT_ASSOCIATE_COMPLETION_PORT *)value)->CompletionPort,
                                   fake.report, 0, NULL);
    return TRUE;
}

static JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits_as_read(void)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = fake.limits;
    JOBOBJECT_BASIC_LIMIT_INFORMATION *basic = &limits.BasicLimitInformation;
    basic->ActiveProcessLimit *= fake.lie != NO_PROCESS_LIMIT;
    limits.JobMemoryLimit *= fake.lie != NO_MEMORY_LIMIT;
    basic->LimitFlags &= fake.lie == NO_KILL_ON_CLOSE ? ~(DWORD)JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : ~0U;
    basic->LimitFlags |= fake.lie == BREAKAWAY_ALLOWED ? JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK : 0;
    return limits;
}

FAKE(BOOL, QueryInformationJobObject, HANDLE job, JOBOBJECTINFOCLASS kind, void *value, DWORD size,
     DWORD *got)
{
    if (!fake.armed)
        return REAL(QueryInformationJobObject)(job, kind, value, size, got);
    if (kind == JobObjectBasicProcessIdList) {
        DWORD count = fake.alive && fake.lie != OUTSIDE_JOB;
        *(JOBOBJECT_BASIC_PROCESS_ID_LIST *)value =
            (JOBOBJECT_BASIC_PROCESS_ID_LIST){count, count, {PROCESS_ID}};
        return TRUE;
    }
    if (!succeeds(kind == JobObjectBasicAccountingInformation ? "CountJobProcesses" : "ReadJobLimits"))
        return FALSE;
    if (kind == JobObjectExtendedLimitInformation)
        *(JOBOBJECT_EXTENDED_LIMIT_INFORMATION *)value = limits_as_read();
    if (kind == JobObjectBasicUIRestrictions)
        *(DWORD *)value = fake.lie == NO_DESKTOP_LIMITS ? 0 : fake.desktop_limits;
    // The worst of both: it counts a process while there is a handle to it, and not while it is dying.
    if (kind == JobObjectBasicAccountingInformation)
        ((JOBOBJECT_BASIC_ACCOUNTING_INFORMATION *)value)->ActiveProcesses = process || member;
    return TRUE;
}

FAKE(BOOL, TerminateJobObject, HANDLE job, UINT code)
{
    return fake.armed ? succeeds("TerminateJobObject") : REAL(TerminateJobObject)(job, code);
}

FAKE(BOOL, IsProcessInJob, HANDLE which, HANDLE job, BOOL *inside)
{
    if (!fake.armed)
        return REAL(IsProcessInJob)(which, job, inside);
    *inside = (which == process || which == member) && job == fake.job && fake.lie != OUTSIDE_JOB;
    return succeeds("IsProcessInJob");
}

FAKE(HANDLE, OpenProcess, DWORD access, BOOL inherit, DWORD id)
{
    return fake.armed && id == PROCESS_ID ? (member = new_handle()) : REAL(OpenProcess)(access, inherit, id);
}

FAKE(DWORD, WaitForSingleObject, HANDLE which, DWORD timeout)
{
    if (!fake.armed || which != member)
        return REAL(WaitForSingleObject)(which, timeout);
    return succeeds("AwaitProcess") ? WAIT_OBJECT_0 : WAIT_TIMEOUT;
}

// The process

FAKE(BOOL, InitializeProcThreadAttributeList, LPPROC_THREAD_ATTRIBUTE_LIST list, DWORD count, DWORD flags,
     SIZE_T *size)
{
    return (!fake.armed || !list || succeeds("InitializeProcThreadAttributeList")) &&
           REAL(InitializeProcThreadAttributeList)(list, count, flags, size);
}

FAKE(BOOL, UpdateProcThreadAttribute, LPPROC_THREAD_ATTRIBUTE_LIST list, DWORD flags, DWORD_PTR attribute,
     void *value, SIZE_T size, void *previous, SIZE_T *got)
{
    if (!fake.armed)
        return REAL(UpdateProcThreadAttribute)(list, flags, attribute, value, size, previous, got);
    if (!succeeds("UpdateProcThreadAttribute"))
        return FALSE;
    if (attribute == PROC_THREAD_ATTRIBUTE_SECURITY_CAPABILITIES && size == sizeof fake.capabilities)
        fake.capabilities = *(SECURITY_CAPABILITIES *)value;
    if (attribute == PROC_THREAD_ATTRIBUTE_JOB_LIST && size == sizeof(HANDLE))
        fake.job = *(HANDLE *)value;
    for (size_t i = 0; attribute == PROC_THREAD_ATTRIBUTE_HANDLE_LIST && i < size / sizeof(HANDLE); i++)
        SB_PUSH(&fixture_arena, &fake.inherited, ((HANDLE *)value)[i]);
    return TRUE;
}

FAKE(BOOL, SetHandleInformation, HANDLE handle, DWORD mask, DWORD flags)
{
    return (!fake.armed || succeeds("SetHandleInformation")) &&
           REAL(SetHandleInformation)(handle, mask, flags);
}

FAKE(BOOL, CreateProcessW, LPCWSTR program, LPWSTR line, SECURITY_ATTRIBUTES *of_process,
     SECURITY_ATTRIBUTES *of_thread, BOOL inherit, DWORD flags, void *block, LPCWSTR directory,
     STARTUPINFOW *start, PROCESS_INFORMATION *created)
{
    if (!fake.armed)
        return REAL(CreateProcessW)(program, line, of_process, of_thread, inherit, flags, block, directory,
                                    start, created);
    cr_assert(program && flags & EXTENDED_STARTUPINFO_PRESENT && start->cb == sizeof(STARTUPINFOEXW));
    cr_assert(!inherit || fake.inherited.count, "it would inherit every handle");
    if (!succeeds("CreateProcess"))
        return FALSE;
    fake.flags = flags;
    fake.directory = text_of(directory);
    fake.desktop = text_of(start->lpDesktop);
    for (const wchar_t *variable = block; *variable; variable += wcslen(variable) + 1)
        SB_PUSH(&fixture_arena, &fake.variables, text_of(variable));
    fake.alive = true;
    fake.resumed = !(flags & CREATE_SUSPENDED);
    *created = (PROCESS_INFORMATION){process = new_handle(), thread = new_handle()};
    return TRUE;
}

FAKE(BOOL, OpenProcessToken, HANDLE which, DWORD access, HANDLE *opened)
{
    if (!fake.armed || which != process)
        return REAL(OpenProcessToken)(which, access, opened);
    return succeeds("OpenProcessToken") && (*opened = token = new_handle());
}

static void list_capabilities(TOKEN_GROUPS *groups)
{
    SID_AND_ATTRIBUTES *items = groups->Groups;
    for (groups->GroupCount = 0; groups->GroupCount < fake.capabilities.CapabilityCount; groups->GroupCount++)
        items[groups->GroupCount] = fake.capabilities.Capabilities[groups->GroupCount];
    if (fake.lie == EXTRA_CAPABILITY)
        items[groups->GroupCount++] = (SID_AND_ATTRIBUTES){fake_sid(INTERNET_CLIENT), SE_GROUP_ENABLED};
}

FAKE(BOOL, GetTokenInformation, HANDLE which, TOKEN_INFORMATION_CLASS kind, void *value, DWORD size,
     DWORD *got)
{
    if (!fake.armed || which != token || kind == TokenUser)
        return REAL(GetTokenInformation)(which, kind, value, size, got);
    PSID sid = fake.capabilities.AppContainerSid;
    if (kind == TokenIsAppContainer)
        *(DWORD *)value = sid && fake.lie != NO_CONTAINER;
    if (kind == TokenAppContainerSid)
        *(PSID *)value = fake.lie == OTHER_CONTAINER ? fake_sid("S-1-15-2-9-9-9-9-9-9-9") : sid;
    if (kind == TokenCapabilities)
        list_capabilities(value);
    return succeeds(kind == TokenAppContainerSid ? "ReadContainerSid" : "GetTokenInformation");
}

FAKE(DWORD, ResumeThread, HANDLE which)
{
    if (!fake.armed || which != thread)
        return REAL(ResumeThread)(which);
    fake.resumed = succeeds("ResumeThread");
    return fake.resumed ? 1 : (DWORD)-1;
}

FAKE(BOOL, TerminateProcess, HANDLE which, UINT code)
{
    if (!fake.armed || which != process)
        return REAL(TerminateProcess)(which, code);
    fake.alive = false;
    return TRUE;
}
