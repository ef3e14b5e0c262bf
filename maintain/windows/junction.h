#pragma once

#include "common/base/error.h"

// Any user may make one, which is why the self-test tries them.
SB_RESULT junction_make(const char *path, const char *target);
