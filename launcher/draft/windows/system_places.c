#include "launcher/draft/system_places.h"

#include "common/paths/path.h"
#include "launcher/windows/access.h"
#include "launcher/windows/environment.h"

// The launcher sets those that name the system, the home and TEMP.
const char *const system_variables[] = {"PATHEXT",
                                        "OS",
                                        "USERNAME",
                                        "NUMBER_OF_PROCESSORS",
                                        "PROCESSOR_ARCHITECTURE",
                                        "ProgramData",
                                        "ProgramFiles",
                                        "ProgramFiles(x86)",
                                        "ProgramW6432",
                                        "CommonProgramFiles",
                                        "CommonProgramFiles(x86)",
                                        NULL};

const char **system_find_variable(sb_texts variables, const char *name)
{
    return environment_entry(variables, name);
}

// No list names what every container reads: each file's access list says it.
system_places system_places_of(sb_arena *arena, const char *path)
{
    system_places places = {0};
    for (bool is_public; !path_is_root(path); path = path_parent(arena, path)) {
        sb_error error = access_is_public(path, &is_public);
        if (error_is(error, SB_NOT_FOUND))
            continue;
        if (error || !is_public)
            break;
        places.shared = path;
    }
    return places;
}
