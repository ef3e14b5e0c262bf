#include "launcher/run/bridge_environment.h"

#include "common/base/text.h"

#include <string.h>
#include <strings.h>

#define PREFIX "YCODE_SANDBOX_BRIDGE"

// At the end, so that no name of the caller's changes its meaning. Windows spells one of these `Path`.
static void extend(sb_arena *arena, sb_texts *variables, const char *name, const char *otherwise,
                   const char *directory, char separator)
{
    size_t size = strlen(name);
    SB_EACH(each, *variables) {
        if ((separator == ';' ? strncasecmp(*each, name, size) : strncmp(*each, name, size)) != 0)
            continue;
        *each = (*each)[size] ? arena_format(arena, "%s%c%s", *each, separator, directory)
                              : arena_format(arena, "%s%s", name, directory);
        return;
    }
    SB_PUSH(arena, variables, arena_format(arena, "%s%s%s", name, otherwise, directory));
}

sb_texts bridge_environment(sb_arena *arena, sb_texts variables, const char *clients, const char *address,
                            char separator)
{
    sb_texts all = {0};
    SB_EACH(each, variables)
        if (!text_starts_with(*each, PREFIX "=") && !text_starts_with(*each, PREFIX "_ADDRESS="))
            SB_PUSH(arena, &all, *each);
    SB_PUSH(arena, &all, arena_format(arena, PREFIX "=%s/client.cjs", clients));
    SB_PUSH(arena, &all, arena_format(arena, PREFIX "_ADDRESS=%s", address));
    extend(arena, &all, "PATH=", separator == ':' ? "/usr/bin:/bin:" : "", clients, separator);
    extend(arena, &all, "PYTHONPATH=", "", clients, separator);
    SB_PUSH(arena, &all, NULL);
    all.count--;
    return all;
}
