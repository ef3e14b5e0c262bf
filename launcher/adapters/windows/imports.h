// Redirects a program's calls into Windows, by rewriting its import tables in memory.
#pragma once

#include <windows.h>

// A table ends in {0}.
typedef struct {
    const char *name;
    void *replacement;
} import_hook;

void imports_redirect_in(HMODULE module, const import_hook *hooks);
// In the program, the C runtime and each library that it has loaded from its own directory.
void imports_redirect(const import_hook *hooks);
