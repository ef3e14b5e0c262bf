// Drive letters that stand for a directory. Shells and Node examine the root of the drive that they
// work on, and a container may not examine C:\.
#pragma once

#include "common/os/windows/native.h"

// Hold the mutex from finding a letter until it is defined.
SB_RESULT drive_take_mutex(HANDLE *mutex);
// A name such as "Z:".
SB_RESULT drive_find_free(sb_arena *arena, const char **drive);
SB_RESULT drive_define(const char *drive, const char *directory);
// Leaves it alone unless it stands for exactly this directory.
SB_RESULT drive_remove(const char *drive, const char *directory);
