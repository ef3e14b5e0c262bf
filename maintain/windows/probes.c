// What the probe tries only on Windows.
#include "maintain/probe.h"

#include "common/base/digest.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "maintain/machine.h"
#include "maintain/windows/child.h"
#include "maintain/windows/junction.h"

#include <stdlib.h>

enum { CHILDREN_MAX = 16, CHILD_SECONDS = 30, TOKEN_ROOM = 16 * 1024 };

static bool waits(const char *seconds)
{
    Sleep(strtoul(seconds, NULL, 10) * 1000);
    return true;
}

static void *ask_token(sb_arena *arena, TOKEN_INFORMATION_CLASS kind)
{
    WINDOWS_SCOPED HANDLE token = NULL;
    DWORD size = TOKEN_ROOM;
    void *answer = arena_alloc(arena, size);
    return OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
                   GetTokenInformation(token, kind, answer, size, &size)
               ? answer
               : NULL;
}

// Windows' own capabilities, the network's among them, have short SIDs.
static bool is_contained(const char *unused)
{
    enum { NAMED_CAPABILITY_PARTS = 10 };
    SB_SCOPED_ARENA arena = {0};
    const DWORD *is_container = ask_token(&arena, TokenIsAppContainer);
    const TOKEN_MANDATORY_LABEL *level = ask_token(&arena, TokenIntegrityLevel);
    const TOKEN_GROUPS *capabilities = ask_token(&arena, TokenCapabilities);
    (void)unused;
    bool contained = is_container && *is_container && level && capabilities &&
                     *GetSidSubAuthority(level->Label.Sid, 0) <= SECURITY_MANDATORY_LOW_RID;
    const SID_AND_ATTRIBUTES *each = contained ? capabilities->Groups : NULL;
    for (DWORD i = 0; contained && i < capabilities->GroupCount; i++)
        contained = *GetSidSubAuthorityCount(each[i].Sid) == NAMED_CAPABILITY_PARTS;
    return contained;
}

static bool can_have_children(size_t wanted, DWORD flags)
{
    HANDLE children[CHILDREN_MAX];
    size_t count = 0;
    while (count < SB_MIN(wanted, CHILDREN_MAX) && !child_start(CHILD_SECONDS, flags, &children[count]))
        count++;
    for (size_t i = 0; i < count; i++) {
        TerminateProcess(children[i], 0);
        WaitForSingleObject(children[i], INFINITE);
        CloseHandle(children[i]);
    }
    return count == wanted;
}

static bool can_start(const char *count)
{
    return can_have_children(strtoul(count, NULL, 10), 0);
}

static bool can_break_away(const char *count)
{
    return can_have_children(strtoul(count, NULL, 10), CREATE_BREAKAWAY_FROM_JOB);
}

// Node does this before it starts anything, and aborts if it cannot.
static bool can_nest_a_job(const char *unused)
{
    (void)unused;
    WINDOWS_SCOPED HANDLE job = CreateJobObjectW(NULL, NULL);
    return job &&
           (AssignProcessToJobObject(job, GetCurrentProcess()) || GetLastError() == ERROR_ACCESS_DENIED);
}

static bool can_allocate(const char *bytes)
{
    void *memory = VirtualAlloc(NULL, strtoull(bytes, NULL, 10), MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    return memory && VirtualFree(memory, 0, MEM_RELEASE);
}

static bool can_read_by_junction(const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    SB_SCOPED_BUFFER content = {0};
    const char *link = path_join(&arena, machine_temporary_directory(), id_new(&arena));
    bool read = !junction_make(link, path_parent(&arena, path)) &&
                !os_slurp(path_join(&arena, link, path_name(path)), SB_MIB, &content);
    RemoveDirectoryW(windows_long_path(&arena, link));
    return read;
}

static bool can_use_temp(const char *name)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_handle file = OS_NONE;
    return !os_open_output(path_join(&arena, machine_temporary_directory(), name), &file);
}

// Such a write moves no time, and reaches the file system only later.
static bool can_write_mapped(const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    WINDOWS_SCOPED HANDLE file = CreateFileW(windows_long_path(&arena, path), GENERIC_READ | GENERIC_WRITE, 0,
                                             NULL, OPEN_EXISTING, 0, NULL);
    WINDOWS_SCOPED HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, 0, NULL);
    char *content = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    if (!content)
        return false;
    ++*content;
    return UnmapViewOfFile(content);
}

const probe_action machine_probes[] = {{"wait", waits},
                                       {"contained", is_contained},
                                       {"start", can_start},
                                       {"break-away", can_break_away},
                                       {"nest", can_nest_a_job},
                                       {"allocate", can_allocate},
                                       {"junction", can_read_by_junction},
                                       {"temp", can_use_temp},
                                       {"map", can_write_mapped},
                                       {0}};
