// Shared by the Linux back ends.
#pragma once

#include "common/os/system.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

// The failure that errno describes. The operation is a verb, and completes "cannot ...".
SB_RESULT linux_error(const char *operation, const char *path) __attribute__((returns_nonnull));

#define LINUX_TRY(call, operation, path)         \
    do {                                         \
        if ((call) < 0)                          \
            return linux_error(operation, path); \
    } while (0)

// Stores a descriptor that a call has just returned.
static inline SB_RESULT linux_opened(long descriptor, const char *path, os_handle *handle)
{
    *handle = descriptor < 0 ? OS_NONE : descriptor;
    return descriptor < 0 ? linux_error("open", path) : SB_OK;
}

static inline struct timespec linux_timespec(int64_t time)
{
    int64_t rest = time % SB_SECOND;
    return (struct timespec){time / SB_SECOND - (rest < 0), rest < 0 ? rest + SB_SECOND : rest};
}

// Exists only inside a sandbox.
#define LINUX_SANDBOX_MARK "/run/ycode-sandbox"
