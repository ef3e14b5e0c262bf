// What NTFS does and Wine does not. On Windows itself these stand in front of the real thing.
#pragma once

#include "common/os/windows/native.h"

// A file that holds this is locked by another program, and cannot be read.
#define NTFS_LOCKED "a range that is locked"

typedef struct {
    const wchar_t *forbidden; // the name of a file whose ACL lets nobody open it
    bool holds_open_file;     // so a rename is denied
    void (*on_pause)(void);   // is called in place of each Sleep
    uint64_t free_bytes;      // on every volume, unless 0

    // A change journal, as if the volume had one file. There is none while `record` is 0.
    USN record;
    bool changing; // since it was last closed
} pretended_ntfs;

extern pretended_ntfs ntfs;

// Only the first change since the last close gets a record, and then the close gets one.
void ntfs_change_file(void);
void ntfs_close_last_handle(void);
