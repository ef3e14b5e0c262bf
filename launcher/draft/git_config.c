#include "launcher/draft/git_config.h"

#include "common/base/text.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/site.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t\r"
enum { VALUE_MAX = 1024 };

// What follows the word and any blanks; NULL unless the text starts with it.
static const char *after(const char *text, const char *word)
{
    for (text += strspn(text, BLANKS); *word; text++, word++)
        if (tolower((unsigned char)*text) != *word)
            return NULL;
    return text + strspn(text, BLANKS);
}

const char *git_config_value(sb_arena *arena, sb_bytes config, const char *section, const char *key)
{
    config = text_without_bom(config);
    const char *value = NULL, *heading = arena_format(arena, "[%s]", section);
    bool inside = false;
    for (const char *next = arena_copy(arena, config.data, config.size); *next;) {
        const char *line = next, *rest;
        next += strcspn(next, "\n");
        next += *next == '\n';
        if (after(line, "[")) {
            line = after(line, heading);
            inside = line;
        }
        if (inside && (rest = after(line, key)) && (rest = after(rest, "=")) &&
            strcspn(rest, "\r\n") <= VALUE_MAX)
            value = arena_copy(arena, rest, strcspn(rest, "\r\n"));
    }
    return value;
}

static bool asks_for_signatures(sb_arena *arena, sb_bytes config)
{
    const char *value = git_config_value(arena, config, "commit", "gpgsign");
    return value && (after(value, "true") || after(value, "yes") || after(value, "on") || after(value, "1"));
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
            if (value)
                buffer_format(&identity, "[user]\n\t%s = %s\n", keys[j], value);
        }
    }
    return (git_caller){arena_text(arena, buffer_text(&identity)), signs};
}

static const char *unquoted(sb_arena *arena, const char *value)
{
    if (*value == '"')
        return arena_copy(arena, value + 1, strcspn(value + 1, "\""));
    size_t size = strcspn(value, "#;");
    while (size && strchr(BLANKS, value[size - 1]))
        size--;
    return arena_copy(arena, value, size);
}

static const char *hooks_path(sb_arena *arena, sb_bytes config, const char *workspace_path)
{
    const char *value = git_config_value(arena, config, "core", "hookspath");
    if (!value)
        return NULL;
    value = unquoted(arena, value);
    const char *inside = path_below(
        workspace_path, site_resolve(arena, *value == '/' ? value : path_join(arena, workspace_path, value)));
    return inside && *inside ? inside : NULL;
}

git_repository git_config_of_workspace(sb_arena *arena, os_dir workspace, const char *workspace_path)
{
    OS_SCOPED os_dir git = OS_NONE;
    SB_SCOPED_BUFFER config = {0};
    if (os_open_beneath(workspace, ".git", &git) || content_load(git, "config", 8 * SB_MIB, &config))
        return (git_repository){0};
    return (git_repository){hooks_path(arena, buffer_bytes(&config), workspace_path),
                            asks_for_signatures(arena, buffer_bytes(&config))};
}
