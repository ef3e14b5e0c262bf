#include "launcher/draft/environment.h"

#include "common/wire/messages.h"
#include "launcher/draft/system_places.h"

#include <string.h>

static const char *const allowed[] = {
    "PATH",
    "LANG",
    "LANGUAGE",
    "TERM",
    "COLORTERM",
    "NO_COLOR",
    "TZ",
    "USER",
    "LOGNAME",
    "SHELL",
    "LC_ALL",
    "LC_ADDRESS",
    "LC_COLLATE",
    "LC_CTYPE",
    "LC_IDENTIFICATION",
    "LC_MEASUREMENT",
    "LC_MESSAGES",
    "LC_MONETARY",
    "LC_NAME",
    "LC_NUMERIC",
    "LC_PAPER",
    "LC_TELEPHONE",
    "LC_TIME",
    "JAVA_HOME",
    "GOROOT",
    "VIRTUAL_ENV",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "NVM_DIR",
    NULL,
};

const char *environment_value(sb_texts variables, const char *name)
{
    const char **entry = system_find_variable(variables, name);
    return entry ? *entry + strlen(name) + 1 : NULL;
}

static void set(sb_arena *arena, sb_texts *variables, const char *entry)
{
    const char **existing = system_find_variable(*variables, entry);
    if (existing)
        *existing = entry;
    else
        SB_PUSH(arena, variables, entry);
}

static bool is_among(const char *const *names, const char **variable)
{
    while (*names && !system_find_variable((sb_texts){variable, 1}, *names))
        names++;
    return *names;
}

sb_texts environment_build(sb_arena *arena, sb_texts caller, sb_texts wishes)
{
    sb_texts variables = {0};
    SB_EACH(variable, caller)
        if (is_among(allowed, variable) || is_among(system_variables, variable))
            set(arena, &variables, *variable);
    SB_EACH(wish, wishes) {
        const char **entry = strchr(*wish, '=') ? wish : system_find_variable(caller, *wish);
        if (entry)
            set(arena, &variables, *entry);
    }
    return variables;
}

static void add_word(sb_buffer *line, const char *word)
{
    if (*word && !word[strcspn(word, " \t\n\"'\\$`|&;<>()*?[]#~{}!")]) {
        buffer_add_text(line, word);
        return;
    }
    buffer_add_text(line, "'");
    for (; *word && line->size <= SB_COMMAND_MAX; word++)
        buffer_add(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_add_text(line, "'");
}

const char *command_summary(sb_arena *arena, sb_texts argv)
{
    SB_SCOPED_BUFFER line = {0};
    for (size_t i = 0; i < argv.count && line.size <= SB_COMMAND_MAX; i++) {
        buffer_add_text(&line, i ? " " : "");
        add_word(&line, argv.items[i]);
    }
    if (line.size > SB_COMMAND_MAX) {
        size_t cut = SB_COMMAND_MAX - 3;
        while (cut > 0 && (line.data[cut] & 0xc0) == 0x80)
            cut--;
        buffer_resize(&line, cut);
        buffer_add_text(&line, "...");
    }
    return arena_text(arena, buffer_text(&line));
}
