// Time, chance and threads.
#pragma once

#include "common/os/handle.h"

#define SB_MILLISECOND ((int64_t)1000000)
#define SB_SECOND (1000 * SB_MILLISECOND)
#define SB_DAY (86400 * SB_SECOND)

// In nanoseconds: since 1970, and since a moment that never moves.
int64_t os_now(void);
int64_t os_elapsed(void);
void os_random(void *into, size_t size);
// Differs after each restart of the machine. Call it before confinement; it is remembered.
const char *os_boot_id(void);
// Tells one pair of user and group from another.
uint64_t os_caller_id(void);
unsigned os_cores(void);
// The machine's, in bytes.
uint64_t os_memory(void);

// The disk merges flushes that wait together. More threads than this gain nothing.
enum { OS_FLUSH_THREADS = 32 };

typedef void *(*os_thread_main)(void *argument);

// Nobody joins it. Its stack has 256 KiB.
SB_RESULT os_start_thread(os_thread_main work, void *argument);

// Does items [first, end).
typedef sb_error (*os_work)(void *context, size_t first, size_t end);

// Spreads `count` items over at most `threads` threads, `batch` at a time. After a failure no further
// batch starts, and that failure is returned.
SB_RESULT os_parallel(unsigned threads, size_t count, size_t batch, os_work work, void *context);
