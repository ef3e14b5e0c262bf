#include "common/paths/path.h"

#include "common/base/text.h"
#include "common/os/names.h"

#include <string.h>

static size_t dots(const char *component, size_t size)
{
    return size <= 2 && strspn(component, ".") >= size ? size : SIZE_MAX;
}

static bool is_reserved(const char *name, size_t size)
{
    SB_SCOPED_ARENA arena = {0};
    return os_name_flaw(name, size) || (*name == *PATH_RESERVED_PREFIX &&
                                        text_starts_with(os_fold_case(&arena, name), PATH_RESERVED_PREFIX));
}

bool path_name_is_reserved(const char *name)
{
    return is_reserved(name, strlen(name));
}

const char *path_flaw(const char *path)
{
    const char *flaw = NULL;
    for (size_t size; *path && !flaw; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        flaw = dots(path, size) == SIZE_MAX ? os_name_flaw(path, size) : NULL;
    }
    return flaw;
}

bool path_is_absolute(const char *path)
{
    return os_root_size(path);
}

bool path_is_root(const char *path)
{
    return *path && !path[os_root_size(path)];
}

const char *path_follow(sb_arena *arena, const char *directory, const char *written)
{
    const char *path = os_path_from_user(arena, written);
    return path_is_absolute(path) ? path : path_join(arena, directory, path);
}

bool path_is_valid(const char *path)
{
    for (size_t size;; path += size + 1) {
        size = strcspn(path, "/");
        if (dots(path, size) != SIZE_MAX || is_reserved(path, size))
            return false;
        if (!path[size])
            return true;
    }
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t path_parent_size(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? SB_MAX((size_t)(slash - path), os_root_size(path)) : 0;
}

const char *path_parent(sb_arena *arena, const char *path)
{
    return arena_copy(arena, path, path_parent_size(path));
}

const char *path_join(sb_arena *arena, const char *directory, const char *name)
{
    bool bare = !*directory || !*name || path_is_root(directory);
    return arena_format(arena, "%s%s%s", directory, bare ? "" : "/", name);
}

const char *path_below(const char *directory, const char *path)
{
    size_t size = strlen(directory);
    if (strncmp(path, directory, size) != 0)
        return NULL;
    if (size == 0 || directory[size - 1] == '/' || !path[size])
        return path + size;
    return path[size] == '/' ? path + size + 1 : NULL;
}

static int rank(char byte)
{
    return byte == '/' ? 1 : byte ? (uint8_t)byte + 1 : 0;
}

int path_compare(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return rank(*a) - rank(*b);
}

const char *path_tidy(sb_arena *arena, const char *path)
{
    SB_SCOPED_BUFFER tidy = {0};
    size_t drive = SB_MAX(os_root_size(path), 1) - 1;
    const char *start = path;
    path += drive;
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        if (dots(path, size) == SIZE_MAX)
            buffer_format(&tidy, "/%.*s", (int)size, path);
        else if (size == 2 && tidy.size)
            buffer_resize(&tidy, (size_t)(path_name(buffer_text(&tidy)) - buffer_text(&tidy)) - 1);
    }
    return arena_format(arena, "%.*s%s", (int)drive, start, tidy.size ? buffer_text(&tidy) : "/");
}

size_t path_push(sb_buffer *path, const char *name)
{
    size_t size = path->size;
    if (size)
        buffer_add(path, "/", 1);
    buffer_add_text(path, name);
    return size;
}
