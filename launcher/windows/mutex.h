// Mutexes that all launchers of a session share.
#pragma once

#include "common/os/windows/native.h"

#define SCOPED_MUTEX __attribute__((cleanup(mutex_release))) HANDLE

// Waits for it. One whose holder died is taken over, since a lease says what that holder left.
SB_RESULT mutex_take(const char *name, HANDLE *mutex);
// Accepts NULL.
void mutex_release(HANDLE *mutex);
