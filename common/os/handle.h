// The `os` seam: one header for each concern, with the back end chosen by the build.
#pragma once

#include "common/base/error.h"

typedef intptr_t os_handle;
typedef os_handle os_file;
typedef os_handle os_dir;

#define OS_NONE ((os_handle)-1)
#define OS_SCOPED __attribute__((cleanup(os_close)))

// Leaves OS_NONE behind, and accepts it.
void os_close(os_handle *handle);

// Moves a handle out of its scope.
static inline os_handle os_take(os_handle *handle)
{
    os_handle taken = *handle;
    *handle = OS_NONE;
    return taken;
}
