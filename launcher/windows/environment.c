#include "launcher/windows/environment.h"

#include "common/os/dir.h"
#include "common/os/names.h"
#include "common/paths/path.h"

#include <ctype.h>
#include <string.h>

int environment_compare(const char *a, const char *b)
{
    for (;; a++, b++) {
        int one = *a == '=' ? 0 : toupper((uint8_t)*a), other = *b == '=' ? 0 : toupper((uint8_t)*b);
        if (one != other || !one)
            return one - other;
    }
}

const char **environment_entry(sb_texts variables, const char *name)
{
    SB_EACH(variable, variables)
        if (environment_compare(*variable, name) == 0 && strchr(*variable, '='))
            return variable;
    return NULL;
}

const char *environment_find(sb_texts variables, const char *name)
{
    const char **entry = environment_entry(variables, name);
    return entry ? *entry + strlen(name) + 1 : "";
}

sb_texts environment_split(sb_arena *arena, const char *value)
{
    sb_texts entries = {0};
    for (size_t size; *value; value += size + (value[size] == ';')) {
        size = strcspn(value, ";");
        size_t quotes = size > 1 && value[0] == '"' && value[size - 1] == '"';
        if (size > 2 * quotes)
            SB_PUSH(arena, &entries, arena_copy(arena, value + quotes, size - 2 * quotes));
    }
    return entries;
}

const char *environment_local_path(sb_arena *arena, const char *entry)
{
    const char *path = os_path_from_user(arena, entry), *real;
    return *path != '/' && path_is_absolute(path) && !os_resolve(arena, path, &real) ? real : NULL;
}
