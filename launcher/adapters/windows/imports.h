// Redirects a program's calls into Windows, by rewriting its import tables in memory.
#pragma once

#include <windows.h>

// A table ends in {0}.
typedef struct {
    const char *name;
    void *replacement;
} import_hook;

// Covers the C runtime and each loaded module that is not a part of Windows, but not the caller's own.
void imports_redirect(const import_hook *hooks);
