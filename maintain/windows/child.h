#pragma once

#include "common/os/windows/native.h"

// Starts this program again, to do nothing for so many seconds. It inherits what is marked for that.
SB_RESULT child_start(unsigned seconds, DWORD flags, HANDLE *process);
