// Read before each file by `make lint` only. The analyzer ignores returns_nonnull, and would otherwise
// follow every failure onwards as if it were a success.
#pragma once

#include "common/base/error.h"

static inline sb_error analyzer_failure(sb_error error)
{
    if (!error)
        __builtin_unreachable();
    return error;
}

// Macros, since the analyzer does not look into functions that take a format.
#define ANALYZER_PASS_ON(function, cause, ...)                                            \
    ({                                                                                    \
        sb_error analyzer_cause = (cause);                                                \
        analyzer_cause ? analyzer_failure(function(analyzer_cause, __VA_ARGS__)) : SB_OK; \
    })
#define error_new(...) analyzer_failure(error_new(__VA_ARGS__))
#define error_native(...) analyzer_failure(error_native(__VA_ARGS__))
#define error_about(...) analyzer_failure(error_about(__VA_ARGS__))
#define error_wrap(...) ANALYZER_PASS_ON(error_wrap, __VA_ARGS__)
#define error_remedy(...) ANALYZER_PASS_ON(error_remedy, __VA_ARGS__)

extern inline __attribute__((gnu_inline, returns_nonnull)) SB_RESULT linux_error(const char *operation,
                                                                                 const char *path)
{
    return error_native(SB_IO, operation, path, 0, "");
}
