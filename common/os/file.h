// Files, their durability and their locks.
#pragma once

#include "common/os/dir.h"

// For reading. SB_NOT_FOUND unless the name is a regular file; SB_BUSY if someone holds a lease.
SB_RESULT os_open_file(os_dir dir, const char *name, os_file *file, os_status *status);
// A new file that only its owner can use. SB_EXISTS if the name is taken.
SB_RESULT os_create_file(os_dir dir, const char *name, os_file *file);
// One of the state root's own files, for reading and writing; created if missing.
SB_RESULT os_open_or_create(os_dir dir, const char *name, os_file *file);

// Reads fewer than `size` bytes only at the end of the file.
SB_RESULT os_read_at(os_file file, uint64_t offset, void *into, size_t size, size_t *got);
// The whole of a file that is never changed in place, and is not empty. The bytes outlive the handle.
SB_RESULT os_map(os_file file, size_t size, sb_bytes *bytes);
// Leaves no bytes behind, and accepts that.
void os_unmap(sb_bytes *bytes);
SB_RESULT os_write_at(os_file file, uint64_t offset, sb_bytes bytes);
SB_RESULT os_truncate(os_file file, uint64_t size);
// Copies the first `size` bytes into an empty file. The caller makes sure that `from` did not change.
SB_RESULT os_copy_content(os_file from, os_file to, uint64_t size);
SB_RESULT os_set_mode(os_handle handle, uint32_t mode);
SB_RESULT os_set_time(os_handle handle, int64_t mtime);

// Starts writing to the disk, and promises nothing.
void os_start_flush(os_file file);
// Once this succeeds, the file or the directory's names survive power loss. Never retry a failure:
// the system may have dropped the data, and would then report success.
SB_RESULT os_flush(os_handle handle);
// The same for a file's content and size, but not its times, which can take a second write.
SB_RESULT os_flush_content(os_file file);
// For the person's own file. Where a flush takes the right to write, and that is denied, it is left out.
SB_RESULT os_flush_untouched(os_file file);

// Exclusive, and released with the last copy of the handle. Without `wait`, SB_BUSY if it is held.
SB_RESULT os_lock(os_handle handle, bool wait);
void os_unlock(os_handle handle);
bool os_is_locked(os_handle handle);

// SB_BUSY if the file is open for writing. Otherwise writers wait until the handle is closed, where
// the system grants that (on Linux: the caller's own files on a local file system).
SB_RESULT os_hold_off_writers(os_file file, bool *held);
bool os_writer_is_waiting(os_file file);
