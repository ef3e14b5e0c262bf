#include "launcher/run/windows/command_line.h"

#include "common/os/names.h"
#include "common/os/windows/native.h"
#include "common/paths/path.h"
#include "launcher/run/windows/variables.h"
#include "launcher/windows/environment.h"

#include <string.h>

enum { LINE_MAX_UNITS = 32766, SHELL_LINE_MAX_UNITS = 8191 };

// What can be started without asking the registry which program opens it.
static const char *const extensions[] = {".com", ".exe", ".bat", ".cmd"};

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot && _stricmp(dot, extension) == 0;
}

static bool is_file(sb_arena *arena, const char *path)
{
    DWORD attributes = GetFileAttributesW(windows_long_path(arena, path));
    return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
}

static const char *find_in(sb_arena *arena, const char *directory, const char *name)
{
    const char *path = path_tidy(arena, path_is_absolute(name) ? name : path_join(arena, directory, name));
    for (size_t i = 0; i < SB_COUNT(extensions); i++)
        if (has_extension(path, extensions[i]) && is_file(arena, path))
            return path;
    for (size_t i = 0; i < SB_COUNT(extensions); i++) {
        const char *longer = arena_format(arena, "%s%s", path, extensions[i]);
        if (is_file(arena, longer))
            return longer;
    }
    return NULL;
}

const char *command_find(sb_arena *arena, const char *name, const char *directory, sb_texts variables)
{
    if (strchr(name, '/'))
        return find_in(arena, directory, name);
    sb_texts entries = environment_split(arena, environment_find(variables, "Path"));
    SB_PUSH(arena, &entries, arena_format(arena, "%s\\System32", environment_find(variables, "SystemRoot")));
    const char *found = NULL;
    for (size_t i = 0; *name && !found && i < entries.count; i++) {
        const char *entry = os_path_from_user(arena, entries.items[i]);
        found = *entry != '/' && path_is_absolute(entry) ? find_in(arena, entry, name) : NULL;
    }
    return found;
}

static void add_words(sb_buffer *line, sb_texts argv, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        windows_quote(line, argv.items[i]);
}

// With /s, cmd takes off the outer quotes and leaves the rest as it is.
static void add_for_cmd(sb_buffer *line, sb_texts argv)
{
    size_t option = 1;
    while (option < argv.count && _stricmp(argv.items[option], "/c") != 0 &&
           _stricmp(argv.items[option], "/k") != 0)
        option++;
    add_words(line, argv, 1, option);
    if (option == argv.count)
        return;
    SB_SCOPED_BUFFER script = {0};
    if (argv.count == option + 2)
        buffer_add_text(&script, argv.items[option + 1]);
    else
        add_words(&script, argv, option + 1, argv.count);
    buffer_format(line, " /s %s \"%s\"", argv.items[option], buffer_text(&script));
}

// cmd knows no backslash escape, and expands %NAME% even in quotes. An empty piece of %cd% after each
// percent sign breaks up any such name.
static void add_for_batch(sb_buffer *line, const char *word)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789#$*+-./:?@\\_";
    if (*word && !word[strspn(word, plain)]) {
        buffer_add_text(line, word);
        return;
    }
    buffer_add_text(line, "\"");
    for (size_t backslashes = 0;; word++) {
        for (; backslashes && (*word == '"' || !*word); backslashes--)
            buffer_add_text(line, "\\");
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        buffer_add_text(line, *word == '"' ? "\"" : *word == '%' ? "%%cd:~," : "");
        buffer_add(line, word, 1);
    }
    buffer_add_text(line, "\"");
}

static SB_RESULT add_batch_call(sb_arena *arena, sb_buffer *line, const char *script, sb_texts argv)
{
    buffer_add_text(line, " /d /e:on /v:off /s /c \"");
    add_for_batch(line, variables_spell(arena, script));
    for (size_t i = 1; i < argv.count; i++) {
        if (strpbrk(argv.items[i], "\r\n"))
            return error_new(SB_USAGE, "a batch file cannot be given a line break");
        buffer_add_text(line, " ");
        add_for_batch(line, argv.items[i]);
    }
    buffer_add_text(line, "\"");
    return SB_OK;
}

sb_error command_compose(sb_arena *arena, const char *program, sb_texts argv, const char *shell,
                         sb_command_line *command)
{
    SB_SCOPED_BUFFER line = {0};
    bool is_batch = has_extension(program, ".bat") || has_extension(program, ".cmd");
    bool is_cmd = _stricmp(path_name(program), "cmd.exe") == 0;
    command->program = variables_spell(arena, is_batch ? shell : program);
    buffer_format(&line, "\"%s\"", command->program);
    if (is_batch)
        SB_TRY(add_batch_call(arena, &line, program, argv));
    else if (is_cmd)
        add_for_cmd(&line, argv);
    else
        add_words(&line, argv, 1, argv.count);
    command->line = arena_text(arena, buffer_text(&line));
    size_t most = is_batch || is_cmd ? SHELL_LINE_MAX_UNITS : LINE_MAX_UNITS;
    if (wcslen(windows_wide(arena, command->line)) > most)
        return error_new(SB_USAGE, "the command line is over the %zu characters that Windows allows", most);
    return SB_OK;
}
