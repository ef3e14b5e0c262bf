#pragma once

#include "common/base/error.h"

// Windows said that it did as it was asked, and a check shows otherwise.
static inline SB_RESULT breach_found(const char *what)
{
    return error_remedy(error_new(SB_ISOLATION, "%s", what),
                        "Nothing was run. Report it, with the output of `ysb maintain self-test`.");
}
