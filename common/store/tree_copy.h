// Copies a tree that a command made, whatever modes it left there. Nothing may be writing to it.
#pragma once

#include "common/os/dir.h"

// Sees each entry: a directory once its copy is made, and anything else before.
typedef struct {
    void *context;
    sb_error (*see)(void *context, os_dir from, os_dir to, const char *name, const os_status *status);
} copy_hook;

// Keeps modes and times. Special entries are left to the hook, which may be NULL.
SB_RESULT tree_copy(os_dir from, const char *name, os_dir to, const copy_hook *hook);
