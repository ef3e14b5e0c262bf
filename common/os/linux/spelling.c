// Some file systems ignore case: FAT, a casefold directory, a Windows drive under WSL. There `.ENV` opens
// `.env`, and no call tells the name that it is stored under.
#include "common/base/text.h"
#include "common/os/dir.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool flip_case(char *name)
{
    bool flipped = false;
    for (; *name; name++) {
        bool letter = isalpha((unsigned char)*name);
        *name = (char)(letter ? *name ^ ('a' - 'A') : *name);
        flipped |= letter;
    }
    return flipped;
}

// Only a name that also answers in the other case is worth a listing.
static bool may_be_an_alias(os_dir dir, char *path, char *name)
{
    os_status status = {OS_ABSENT};
    if (flip_case(name)) {
        sb_ignore(os_status_at(dir, path, &status));
        flip_case(name);
    }
    return status.kind != OS_ABSENT;
}

static SB_RESULT respell(os_dir dir, const char *path, char *name)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir parent = OS_NONE;
    os_entries entries;
    os_status status;
    // What cannot be opened now will not be opened for the caller either.
    if (os_open_beneath(dir, arena_copy(&arena, path, (size_t)(name - path) - (name > path)), &parent) ||
        os_status_at(parent, name, &status) || status.kind == OS_ABSENT)
        return SB_OK;
    SB_TRY(os_list(&arena, parent, &entries));
    const char *stored = NULL;
    SB_EACH(entry, entries) {
        if (text_equal(entry->name, name))
            return SB_OK;
        stored = strcasecmp(entry->name, name) == 0 ? entry->name : stored;
    }
    if (!stored)
        return error_remedy(error_new(SB_DENIED, "%.1024s is another spelling of some name", path),
                            "Spell it as its directory lists it.");
    memcpy(name, stored, strlen(stored) + 1);
    return SB_OK;
}

sb_error os_spell_as_stored(sb_arena *arena, os_dir dir, const char *path, const char **spelled)
{
    char *copy = arena_text(arena, path);
    for (char *name = copy, *end; *name; name = end + (*end == '/')) {
        end = name + strcspn(name, "/");
        char separator = *end;
        *end = 0;
        if (may_be_an_alias(dir, copy, name))
            SB_TRY(respell(dir, copy, name));
        *end = separator;
    }
    *spelled = copy;
    return SB_OK;
}
