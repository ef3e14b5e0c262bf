// Recording fakes of the Win32 calls that Wine lacks or gets wrong. The linker puts them under the real
// AppContainer code. They keep profiles, drives, access lists, one Job and one process in memory.
#pragma once

#include "common/os/windows/native.h"

typedef struct {
    const char *name;
    const char *value;
} fake_pair;

typedef struct {
    const char *path;
    PACL list;
    SECURITY_DESCRIPTOR_CONTROL control;
    bool unchangeable;
    size_t walks;
} fake_file;

// Ways in which a call succeeds and still does the wrong thing.
typedef enum {
    HONEST,
    NO_CONTAINER,
    OTHER_CONTAINER,
    EXTRA_CAPABILITY,
    OUTSIDE_JOB,
    NO_PROCESS_LIMIT,
    NO_MEMORY_LIMIT,
    NO_DESKTOP_LIMITS,
    NO_KILL_ON_CLOSE,
    BREAKAWAY_ALLOWED,
    LIE_COUNT
} fake_lie;

typedef struct {
    // The test sets these. Until `armed`, every call goes to Wine.
    bool armed;
    size_t failing_call; // counted from 1
    const char *failing_always;
    fake_lie lie;
    void (*before_making)(const char *what); // a profile's name, a drive's directory or a file's path
    DWORD report;                            // the Job's next

    sb_texts calls;
    sb_texts profiles;
    SB_LIST(fake_pair) drives;
    SB_LIST(fake_file) files;
    SB_LIST(HANDLE) open_handles;
    PSID package; // of the last profile
    bool alive, resumed;

    // What the process was created with.
    DWORD flags;
    SECURITY_CAPABILITIES capabilities;
    HANDLE job;
    SB_LIST(HANDLE) inherited;
    const char *directory, *desktop;
    sb_texts variables;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits;
    DWORD desktop_limits;
} fake_windows;

extern fake_windows fake;

// It starts with one inherited entry, for the user.
fake_file *fake_file_at(const char *path);
// What the file's own entries allow the SID, on the file itself or below it.
ACCESS_MASK fake_allowed(const char *path, PSID sid, bool below);
PSID fake_sid(const char *text);
