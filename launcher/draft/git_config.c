#include "launcher/draft/git_config.h"

#include "common/base/text.h"
#include "common/git/config.h"
#include "common/git/home.h"
#include "common/git/layout.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "common/paths/pattern.h"
#include "common/store/content.h"
#include "common/store/site.h"
#include "common/store/tree.h"

#include <ctype.h>
#include <string.h>

enum { VALUE_MAX = 250, INCLUDES_MAX = 16 };

// These change what ordinary commands do, and can neither run nor reveal anything.
static const char *const passed_on[][2] = {
    {"user", "name"},        {"user", "email"}, {"init", "defaultbranch"},
    {"core", "autocrlf"},    {"core", "eol"},   {"pull", "rebase"},
    {"pull", "ff"},          {"merge", "ff"},   {"merge", "conflictstyle"},
    {"rebase", "autostash"},
};

// The object store only grows, so a collection that git began by itself would begin again in every run.
#define NO_AUTOMATIC_GC "[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n"

typedef struct {
    sb_site *site;
    sb_buffer text; // the files, with each included one in its place
    size_t includes;
} gathering;

static bool asks_for_signatures(sb_arena *arena, sb_bytes config)
{
    const char *value = git_config_value(arena, config, "commit", "gpgsign");
    int first = value ? tolower((unsigned char)*value) : 0;
    return first == 't' || first == 'y' || first == '1' ||
           (first == 'o' && tolower((unsigned char)value[1]) == 'n');
}

static void add_setting(sb_buffer *config, const char *const *name, const char *value)
{
    buffer_format(config, "[%s]\n\t%s = \"", name[0], name[1]);
    for (; *value; value++)
        buffer_format(config, "%s%c", *value == '"' || *value == '\\' ? "\\" : "",
                      *value == '\n' ? ' ' : *value);
    buffer_add_text(config, "\"\n");
}

static const char *expand(sb_site *site, const char *file, const char *path)
{
    return text_starts_with(path, "~/") ? arena_format(&site->arena, "%s%s", site->home, path + 1)
                                        : path_follow(&site->arena, path_parent(&site->arena, file), path);
}

// Of git's conditions, only the one on where the repository is.
static bool condition_holds(sb_site *site, const char *file, const char *heading)
{
    sb_arena *arena = &site->arena;
    const char *start = strstr(heading, "\"gitdir:") ?: strstr(heading, "\"gitdir/i:");
    if (!start)
        return false;
    start = strchr(start, ':') + 1;
    const char *pattern = arena_copy(arena, start, strcspn(start, "\""));
    const char *below = *pattern && pattern[strlen(pattern) - 1] == '/' ? "**" : "";
    bool anchored =
        path_is_absolute(pattern) || text_starts_with(pattern, "~/") || text_starts_with(pattern, "./");
    pattern =
        anchored ? site_resolve(arena, expand(site, file, pattern)) : arena_format(arena, "**/%s", pattern);
    pattern_list list = {0};
    patterns_add(arena, &list, arena_format(arena, "%s%s%s", pattern, anchored && *below ? "/" : "", below));
    const char *repository = site->git_root.path ?: path_join(arena, site->workspace_path, GIT_DIR);
    return patterns_match(&list, repository + (*repository == '/'), true) == PATTERN_MATCHES;
}

static void gather(gathering *self, const char *file)
{
    sb_arena *arena = &self->site->arena;
    SB_SCOPED_BUFFER config = {0};
    if (os_slurp(file, SB_MIB, &config))
        return;
    const char *heading = "";
    for (sb_bytes rest = text_without_bom(buffer_bytes(&config)); rest.size;) {
        sb_bytes part = git_config_next(&rest);
        buffer_add(&self->text, part.data, part.size);
        if (git_config_is_heading(part))
            heading = arena_copy(arena, part.data, part.size);
        if (git_config_is_heading(part) || !strstr(heading, "nclude"))
            continue;
        sb_bytes setting = bytes_of(arena_format(arena, "%s%.*s", heading, (int)part.size, part.data));
        const char *path = git_config_value(
            arena, setting, condition_holds(self->site, file, heading) ? "includeif " : "include", "path");
        if (!path || ++self->includes > INCLUDES_MAX)
            continue;
        buffer_add_text(&self->text, "\n");
        gather(self, expand(self->site, file, path));
        buffer_add_text(&self->text, heading);
    }
    buffer_add_text(&self->text, "\n");
}

// Without it, `git add -A` would take in what the caller's editor and tools leave in every project.
static sb_bytes global_ignore(sb_site *site, sb_bytes config)
{
    sb_arena *arena = &site->arena;
    SB_SCOPED_BUFFER text = {0};
    const char *path = git_config_value(arena, config, "core", "excludesfile") ?: "~/.config/git/ignore";
    // A relative one is found from the workspace, and so might be any file of a stranger's choosing.
    if ((!text_starts_with(path, "~/") && !path_is_absolute(path)) ||
        os_slurp(expand(site, site->home, path), SB_MIB, &text))
        return (sb_bytes){0};
    return (sb_bytes){arena_copy(arena, buffer_text(&text), text.size), text.size};
}

git_caller git_config_of_caller(sb_site *site)
{
    sb_arena *arena = &site->arena;
    SB_SCOPED_BUFFER config = {0};
    gathering self = {site};
    gather(&self, path_join(arena, site->home, ".config/git/config"));
    gather(&self, path_join(arena, site->home, ".gitconfig"));
    os_status repository;
    if (!os_status_at(site->workspace, GIT_DIR, &repository) && repository.kind != OS_ABSENT)
        buffer_add_text(&config, NO_AUTOMATIC_GC);
    for (size_t i = 0; i < SB_COUNT(passed_on); i++) {
        const char *value =
            git_config_value(arena, buffer_bytes(&self.text), passed_on[i][0], passed_on[i][1]);
        if (value && strlen(value) <= VALUE_MAX)
            add_setting(&config, passed_on[i], value);
    }
    site->caller_hooks = git_config_values(arena, buffer_bytes(&self.text), "core", "hookspath");
    sb_bytes ignore = global_ignore(site, buffer_bytes(&self.text));
    if (ignore.size)
        buffer_add_text(&config, "[core]\n\texcludesFile = ~/" GIT_HOME_IGNORE "\n");
    git_caller caller = {arena_text(arena, buffer_text(&config)),
                         asks_for_signatures(arena, buffer_bytes(&self.text)), ignore};
    buffer_release(&self.text);
    return caller;
}

bool git_config_signs(os_dir workspace)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir git = OS_NONE;
    SB_SCOPED_BUFFER text = {0};
    return !tree_open(workspace, GIT_DIR, &git) && !content_load(git, "config", 8 * SB_MIB, &text) &&
           asks_for_signatures(&arena, buffer_bytes(&text));
}
