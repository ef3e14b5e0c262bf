#include "launcher/draft/system_places.h"

#include "common/base/text.h"
#include "common/os/dir.h"
#include "common/paths/path.h"
#include "launcher/linux/system_trees.h"

#include <string.h>
#include <sys/stat.h>

static const char *const also_shared[] = {OPTIONAL_TREE, "/sys", HARMLESS_DEVICES};
static const char *const private_trees[] = {"/tmp", "/var/tmp", "/dev/shm", "/dev/pts", "/proc", "/run"};
static const char *const settings_trees[] = {SETTINGS_TREES};

static const char *find(const char *const *trees, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++)
        if (path_below(trees[i], path))
            return trees[i];
    return NULL;
}

static const char *find_credential(sb_arena *arena, const char *path)
{
    const char *tree = find(settings_trees, SB_COUNT(settings_trees), path), *found = NULL;
    for (os_status status; tree && !text_equal(path, tree); path = path_parent(arena, path))
        if (!os_status_at(OS_NONE, path, &status) && status.kind != OS_ABSENT && !(status.mode & S_IROTH))
            found = path;
    return found;
}

system_places system_places_of(sb_arena *arena, const char *path)
{
    const char *shared = find(system_trees, SB_COUNT(system_trees), path);
    return (system_places){shared ? shared : find(also_shared, SB_COUNT(also_shared), path),
                           find(private_trees, SB_COUNT(private_trees), path), find_credential(arena, path)};
}

const char *const system_variables[] = {NULL};

const char **system_find_variable(sb_texts variables, const char *name)
{
    size_t size = strcspn(name, "=");
    SB_EACH(variable, variables)
        if (strncmp(*variable, name, size) == 0 && (*variable)[size] == '=')
            return variable;
    return NULL;
}
