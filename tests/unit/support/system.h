// What the fixture needs of each system.
#pragma once

#include "tests/unit/support/fixture.h"

// Makes an empty directory the current one, and gives its path.
const char *system_enter_new_directory(void);
// Before that directory is removed. False if a handle that the test has left open can prevent that.
bool system_leave_directory(void);
void system_make_directory(const char *path);
// A file or a directory, for reading.
os_handle system_open(const char *path);
