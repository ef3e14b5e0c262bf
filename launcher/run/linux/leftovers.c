#include "launcher/run/linux/leftovers.h"

#include "common/os/dir.h"

static const char *const install_places[] = {".cargo/bin",         ".local/bin", ".local/share/uv/python",
                                             ".rustup/toolchains", "go/bin",     ".nvm/versions",
                                             ".pyenv/versions"};

sb_texts leftovers_describe(sb_arena *arena, const char *home)
{
    sb_texts notes = {0};
    OS_SCOPED os_dir private = OS_NONE;
    if (os_open_root(home, &private))
        return notes;
    for (size_t i = 0; i < SB_COUNT(install_places); i++) {
        // The caller's own toolchains are other mounts, which this does not cross.
        OS_SCOPED os_dir place = OS_NONE;
        os_entries installed;
        if (!os_open_beneath(private, install_places[i], &place) && !os_list(arena, place, &installed) &&
            installed.count)
            SB_PUSH(arena, &notes,
                    arena_format(arena, "thrown away with the private home: ~/%s/%s%s", install_places[i],
                                 installed.items[0].name, installed.count > 1 ? " and more" : ""));
    }
    return notes;
}
