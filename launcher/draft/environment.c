#include "launcher/draft/environment.h"

#include "common/base/text.h"
#include "common/wire/messages.h"

#include <string.h>

static const char *const allowed[] = {
    "PATH=",
    "LANG=",
    "LANGUAGE=",
    "TERM=",
    "COLORTERM=",
    "NO_COLOR=",
    "TZ=",
    "USER=",
    "LOGNAME=",
    "SHELL=",
    "LC_ALL=",
    "LC_ADDRESS=",
    "LC_COLLATE=",
    "LC_CTYPE=",
    "LC_IDENTIFICATION=",
    "LC_MEASUREMENT=",
    "LC_MESSAGES=",
    "LC_MONETARY=",
    "LC_NAME=",
    "LC_NUMERIC=",
    "LC_PAPER=",
    "LC_TELEPHONE=",
    "LC_TIME=",
    "JAVA_HOME=",
    "GOROOT=",
    "VIRTUAL_ENV=",
    "RUSTUP_HOME=",
    "RUSTUP_TOOLCHAIN=",
    "PYENV_ROOT=",
    "PYENV_VERSION=",
    "NVM_DIR=",
};

static const char **find(sb_texts variables, const char *entry)
{
    size_t size = strcspn(entry, "=");
    SB_EACH(variable, variables)
        if (strncmp(*variable, entry, size) == 0 && (*variable)[size] == '=')
            return variable;
    return NULL;
}

const char *environment_value(sb_texts variables, const char *name)
{
    const char **entry = find(variables, name);
    return entry ? *entry + strlen(name) + 1 : NULL;
}

static void set(sb_arena *arena, sb_texts *variables, const char *entry)
{
    const char **existing = find(*variables, entry);
    if (existing)
        *existing = entry;
    else
        SB_PUSH(arena, variables, entry);
}

sb_texts environment_build(sb_arena *arena, sb_texts caller, sb_texts wishes)
{
    sb_texts variables = {0};
    SB_EACH(variable, caller)
        for (size_t i = 0; i < SB_COUNT(allowed); i++)
            if (text_starts_with(*variable, allowed[i]))
                set(arena, &variables, *variable);
    SB_EACH(wish, wishes) {
        const char **entry = strchr(*wish, '=') ? wish : find(caller, *wish);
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
