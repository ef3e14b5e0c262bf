#include "launcher/draft/git_config.h"

#include "common/base/text.h"
#include "common/git/config.h"
#include "common/git/layout.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/site.h"
#include "common/store/tree.h"

#include <ctype.h>
#include <string.h>

enum { VALUE_MAX = 500 };

static bool asks_for_signatures(sb_arena *arena, sb_bytes config)
{
    const char *value = git_config_value(arena, config, "commit", "gpgsign");
    int first = value ? tolower((unsigned char)*value) : 0;
    return first == 't' || first == 'y' || first == '1' ||
           (first == 'o' && tolower((unsigned char)value[1]) == 'n');
}

static void add_identity(sb_buffer *config, const char *key, const char *value)
{
    buffer_format(config, "[user]\n\t%s = \"", key);
    for (; *value; value++)
        buffer_format(config, "%s%c", *value == '"' || *value == '\\' ? "\\" : "",
                      *value == '\n' ? ' ' : *value);
    buffer_add_text(config, "\"\n");
}

git_caller git_config_of_caller(sb_arena *arena, const char *home)
{
    bool signs = false;
    static const char *const files[] = {".config/git/config", ".gitconfig"}, *const keys[] = {"name",
                                                                                              "email"};
    SB_SCOPED_BUFFER identity = {0};
    for (size_t i = 0; i < SB_COUNT(files); i++) {
        SB_SCOPED_BUFFER config = {0};
        if (os_slurp(path_join(arena, home, files[i]), SB_MIB, &config))
            continue;
        signs |= asks_for_signatures(arena, buffer_bytes(&config));
        for (size_t j = 0; j < SB_COUNT(keys); j++) {
            const char *value = git_config_value(arena, buffer_bytes(&config), "user", keys[j]);
            if (value && strlen(value) <= VALUE_MAX)
                add_identity(&identity, keys[j], value);
        }
    }
    return (git_caller){arena_text(arena, buffer_text(&identity)), signs};
}

static const char *inside_workspace(sb_arena *arena, const char *workspace_path, const char *base,
                                    const char *value)
{
    const char *path = path_follow(arena, path_join(arena, workspace_path, base), value);
    const char *inside = path_below(workspace_path, site_resolve(arena, path));
    return inside && *inside ? inside : NULL;
}

git_repository git_config_of_workspace(sb_arena *arena, os_dir workspace, const char *workspace_path)
{
    OS_SCOPED os_dir git = OS_NONE;
    SB_SCOPED_BUFFER text = {0};
    if (tree_open(workspace, GIT_DIR, &git) || content_load(git, "config", 8 * SB_MIB, &text))
        return (git_repository){0};
    sb_bytes config = buffer_bytes(&text);
    const char *hooks = git_config_value(arena, config, "core", "hookspath");
    git_repository found = {hooks ? inside_workspace(arena, workspace_path, "", hooks) : NULL,
                            asks_for_signatures(arena, config)};
    static const char *const sections[] = {"include", "includeif "};
    for (size_t i = 0; i < SB_COUNT(sections); i++) {
        sb_texts values = git_config_values(arena, config, sections[i], "path");
        SB_EACH(value, values) {
            const char *path = inside_workspace(arena, workspace_path, GIT_DIR, *value);
            if (path)
                SB_PUSH(arena, &found.includes, path);
        }
    }
    return found;
}
