#pragma once

#include "common/os/windows/native.h"

// SB_ISOLATION unless the process is an AppContainer of exactly this SID, with no capability but these.
SB_RESULT token_check(HANDLE process, const SECURITY_CAPABILITIES *expected);
