// Flushing many files at once. One flush of their whole file system is far quicker than one for each,
// unless it also has to wait for much that other programs have written.
#pragma once

#include "common/os/handle.h"

enum { OS_BULK_MIN = 32 };

// Call it before confinement; without it, a flush in bulk never pays.
void os_bulk_prepare(void);
// For this many entries, with at most this many unflushed bytes, on the directory's file system.
bool os_bulk_pays(os_dir dir, uint64_t entries, uint64_t bytes);
// As os_flush, for everything on that file system. It fails if any write there has since `dir` was opened.
SB_RESULT os_bulk_flush(os_dir dir);
