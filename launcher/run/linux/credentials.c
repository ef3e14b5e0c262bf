#include "launcher/run/linux/credentials.h"

#include "common/os/linux/native.h"
#include "launcher/linux/system_trees.h"

#include <fts.h>
#include <sys/stat.h>

// Groups such as shadow and ssl-cert open these to ordinary users.
static const char *const shared_with_groups[] = {"/etc/shadow",   "/etc/shadow-",     "/etc/gshadow",
                                                 "/etc/gshadow-", "/etc/ssl/private", "/etc/pki/tls/private"};

// Root owns them all, so for root it is whatever the system keeps from other users.
static SB_RESULT find_private(sb_arena *arena, sb_texts *paths)
{
    FTS *walk = fts_open((char *[]){SETTINGS_TREES, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        return linux_error("search", "/etc");
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if ((entry->fts_info == FTS_F || entry->fts_info == FTS_D) &&
            !(entry->fts_statp->st_mode & S_IROTH)) {
            SB_PUSH(arena, paths, arena_text(arena, entry->fts_path));
            fts_set(walk, entry, FTS_SKIP);
        }
    }
    sb_error error = errno ? linux_error("search", "/etc") : SB_OK;
    fts_close(walk);
    return error;
}

sb_error credentials_find(sb_arena *arena, sb_texts *paths)
{
    if (getuid() == 0)
        return find_private(arena, paths);
    for (size_t i = 0; i < SB_COUNT(shared_with_groups); i++) {
        struct stat status;
        const char *path = shared_with_groups[i];
        if (stat(path, &status) == 0 && access(path, S_ISDIR(status.st_mode) ? X_OK : R_OK) == 0)
            SB_PUSH(arena, paths, path);
    }
    return SB_OK;
}
