// Locks, and holds on writers. Most take a second handle, which is kept here under the caller's.
#include "common/os/windows/lock.h"

#include "common/os/file.h"
#include "common/os/windows/open.h"

#include <inttypes.h>

enum { LONGEST_PAUSE_MS = 16 };

typedef enum { FILE_LOCK, DIRECTORY_LOCK, WRITERS_HELD } claim_kind;

typedef struct {
    os_handle owner;
    claim_kind kind;
    HANDLE token;
} claim;

static SRWLOCK guard = SRWLOCK_INIT;
static sb_arena lasting;
static SB_LIST(claim) claims;

static void remember(claim made)
{
    AcquireSRWLockExclusive(&guard);
    SB_PUSH(&lasting, &claims, made);
    ReleaseSRWLockExclusive(&guard);
}

static claim *find(os_handle owner, bool lock)
{
    SB_EACH(each, claims)
        if (each->owner == owner && (each->kind != WRITERS_HELD) == lock)
            return each;
    return NULL;
}

static bool has_lock(os_handle owner)
{
    AcquireSRWLockShared(&guard);
    bool found = find(owner, true);
    ReleaseSRWLockShared(&guard);
    return found;
}

// A locked range stops reads and writes, so this one lies where no file reaches.
static OVERLAPPED far_byte(void)
{
    return (OVERLAPPED){.OffsetHigh = 0x7fffffff};
}

static void release(os_handle owner, bool lock)
{
    AcquireSRWLockExclusive(&guard);
    claim *found = find(owner, lock), ended = found ? *found : (claim){OS_NONE, WRITERS_HELD};
    if (found)
        *found = claims.items[--claims.count];
    ReleaseSRWLockExclusive(&guard);
    OVERLAPPED range = far_byte();
    if (ended.kind == FILE_LOCK)
        UnlockFileEx(windows_handle(owner), 0, 1, 0, &range);
    windows_close(&ended.token);
}

void lock_release_all(os_handle handle)
{
    release(handle, true);
    release(handle, false);
}

static SB_RESULT lock_file(os_file file, DWORD flags)
{
    OVERLAPPED range = far_byte();
    WINDOWS_TRY(LockFileEx(windows_handle(file), flags, 0, 1, 0, &range), "take", "a lock");
    remember((claim){file, FILE_LOCK});
    return SB_OK;
}

// A directory has no bytes to lock. Its lock is a kernel object named after it: only one process can create
// that, and the name goes with its handle. An AppContainer can make no name in this directory.
static NTSTATUS reach_token(const os_status *dir, bool create, HANDLE *token)
{
    SB_SCOPED_ARENA arena = {0};
    const wchar_t *name = windows_wide(
        &arena, arena_format(&arena, "\\BaseNamedObjects\\ycode-sandbox-lock-%" PRIx64 "-%" PRIx64,
                             dir->device, dir->inode));
    UNICODE_STRING text = nt_string(name, wcslen(name));
    OBJECT_ATTRIBUTES object = {sizeof object, .ObjectName = &text};
    return create ? NtCreateEvent(token, SYNCHRONIZE, &object, 0, FALSE)
                  : NtOpenEvent(token, SYNCHRONIZE, &object);
}

static SB_RESULT lock_directory(os_dir dir, const os_status *status, bool wait)
{
    HANDLE token;
    NTSTATUS answer;
    for (DWORD pause = 1; (answer = reach_token(status, true, &token)) == NT_NAME_COLLISION && wait;
         pause = SB_MIN(2 * pause, LONGEST_PAUSE_MS))
        Sleep(pause);
    NT_TRY(answer == NT_NAME_COLLISION ? NT_SHARING_VIOLATION : answer, "take", "a lock");
    remember((claim){dir, DIRECTORY_LOCK, token});
    return SB_OK;
}

sb_error os_lock(os_handle handle, bool wait)
{
    os_status status;
    if (has_lock(handle))
        return SB_OK;
    SB_TRY(os_status_of(handle, &status));
    if (status.kind != OS_FILE)
        return lock_directory(handle, &status, wait);
    return lock_file(handle, LOCKFILE_EXCLUSIVE_LOCK | (wait ? 0 : LOCKFILE_FAIL_IMMEDIATELY));
}

void os_unlock(os_handle handle)
{
    release(handle, true);
}

bool os_is_locked(os_handle handle)
{
    WINDOWS_SCOPED HANDLE token = NULL;
    os_status status;
    if (os_status_of(handle, &status))
        return true;
    if (status.kind != OS_FILE)
        return reach_token(&status, false, &token) != NT_NAME_NOT_FOUND;
    if (lock_file(handle, LOCKFILE_FAIL_IMMEDIATELY))
        return true;
    os_unlock(handle);
    return false;
}

// Deleting stays shared, or the hand-over itself could not move the file.
sb_error os_hold_off_writers(os_file file, bool *held)
{
    os_file hold;
    *held = false;
    NT_TRY(open_native(file, L"", (open_order){FILE_READ_DATA, .unshared = FILE_SHARE_WRITE}, &hold),
           "keep writers from", "a file");
    remember((claim){file, WRITERS_HELD, windows_handle(hold)});
    *held = true;
    return SB_OK;
}

// Windows turns a writer away, and keeps none waiting.
bool os_writer_is_waiting(os_file file)
{
    (void)file;
    return false;
}
