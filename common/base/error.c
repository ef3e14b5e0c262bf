#include "common/base/error.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define NAME(constant, name, exit_code, remedy) name,
#define EXIT_CODE(constant, name, exit_code, remedy) exit_code,
#define REMEDY(constant, name, exit_code, remedy) remedy,

const char *const error_names[] = {SB_ERRORS(NAME) NULL};
static const int exit_codes[] = {SB_ERRORS(EXIT_CODE)};
static const char *const remedies[] = {SB_ERRORS(REMEDY)};

enum { TEXT_MAX = 2048 };

static sb_arena failures;
static atomic_flag failures_busy = ATOMIC_FLAG_INIT;

static void *allocate(size_t size)
{
    while (atomic_flag_test_and_set(&failures_busy)) {
    }
    void *memory = arena_alloc(&failures, size);
    atomic_flag_clear(&failures_busy);
    return memory;
}

static const char *keep(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(allocate(size), text, size);
}

static const char *keep_formatted(const char *format, va_list arguments)
{
    char text[TEXT_MAX];
    (void)vsnprintf(text, sizeof text, format, arguments);
    return keep(text);
}

sb_error error_new(sb_code code, const char *format, ...)
{
    sb_error error = allocate(sizeof *error);
    va_list arguments;
    va_start(arguments, format);
    *error = (sb_failure){code, keep_formatted(format, arguments), remedies[code], "", "", 0, {0}};
    va_end(arguments);
    return error;
}

sb_error error_native(sb_code code, const char *operation, const char *path, int64_t native,
                      const char *reason)
{
    sb_error error = error_new(code, "cannot %s%s%.1024s: %s", operation, *path ? " " : "", path, reason);
    error->operation = keep(operation);
    error->path = keep(path);
    error->native = native;
    return error;
}

sb_error error_wrap(sb_error cause, sb_code code, const char *format, ...)
{
    if (!cause)
        return SB_OK;
    va_list arguments;
    va_start(arguments, format);
    cause->message = error_new(code, "%s: %s", keep_formatted(format, arguments), cause->message)->message;
    va_end(arguments);
    if (code != cause->code)
        cause->remedy = remedies[code];
    cause->code = code;
    return cause;
}

sb_error error_remedy(sb_error error, const char *format, ...)
{
    if (!error)
        return SB_OK;
    va_list arguments;
    va_start(arguments, format);
    error->remedy = keep_formatted(format, arguments);
    va_end(arguments);
    return error;
}

sb_error error_about(sb_error error, sb_texts paths)
{
    error->paths = (sb_texts){allocate(paths.count * sizeof *paths.items), paths.count, paths.count};
    for (size_t i = 0; i < paths.count; i++)
        error->paths.items[i] = keep(paths.items[i]);
    return error;
}

int error_exit_code(sb_code code)
{
    return exit_codes[code];
}

void errors_release(void)
{
    arena_release(&failures);
}
