#pragma once

#include "common/os/handle.h"

// Gives up the lock and the hold on writers that were taken through a handle which is about to be closed.
void lock_release_all(os_handle handle);
