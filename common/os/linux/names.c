#include "common/os/names.h"

size_t os_root_size(const char *path)
{
    return *path == '/';
}

const char *os_path_from_user(sb_arena *arena, const char *path)
{
    (void)arena;
    return path;
}

const char *os_name_flaw(const char *name, size_t size)
{
    (void)name, (void)size;
    return NULL;
}

const char *os_fold_case(sb_arena *arena, const char *text)
{
    (void)arena;
    return text;
}
