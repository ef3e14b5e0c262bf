#include "common/git/store.h"

#include "common/git/layout.h"
#include "common/os/dir.h"
#include "common/paths/path.h"

bool git_repository_goes(const char *directory, git_outcome outcome, const void *changes)
{
    SB_SCOPED_ARENA arena = {0};
    const sb_file_state *itself = outcome(changes, directory),
                        *head = outcome(changes, path_join(&arena, directory, "HEAD")),
                        *objects = outcome(changes, path_join(&arena, directory, "objects"));
    // The directory itself stays if it holds something hidden.
    return (itself && itself->kind != OS_DIRECTORY) ||
           (head && head->kind == OS_ABSENT && objects && objects->kind == OS_ABSENT);
}

bool git_store_keeps(const char *path, git_outcome outcome, const void *changes)
{
    SB_SCOPED_ARENA arena = {0};
    size_t owner = git_store_owner(path);
    return owner && !git_repository_goes(arena_copy(&arena, path, owner), outcome, changes);
}
