#include "launcher/run/windows/ending.h"

#include "common/os/dir.h"
#include "common/paths/path.h"

#include <string.h>

enum { GIT_DIED = 128, LARGEST = 255 };

static const struct {
    uint32_t code;
    const char *meaning;
} statuses[] = {
    {0xC0000005, "it crashed"},
    {0xC0000022, "it was denied a file that it needs to start; --allow-read can expose its directory"},
    {0xC0000135, "one of its libraries is missing or unreadable; --allow-read can expose its directory"},
    {0xC000013A, "Ctrl-C ended it"},
    {0xC0000142, "one of its libraries could not start in an AppContainer"},
};

static bool has_beside(sb_arena *arena, const char *program, const char *name)
{
    os_status status;
    const char *path = path_tidy(arena, path_join(arena, path_parent(arena, program), name));
    return !os_status_at(OS_NONE, path, &status) && status.kind == OS_FILE;
}

// Git's bin/bash.exe only starts the one in usr/bin.
static bool needs_cygwin(sb_arena *arena, const char *program)
{
    bool is_shell = !_stricmp(path_name(program), "bash.exe") || !_stricmp(path_name(program), "sh.exe");
    return has_beside(arena, program, "msys-2.0.dll") || has_beside(arena, program, "cygwin1.dll") ||
           (is_shell && has_beside(arena, program, "../usr/bin/msys-2.0.dll"));
}

static const char *meaning_of(sb_arena *arena, const char *program, uint32_t code)
{
    if (code && needs_cygwin(arena, program))
        return "Git Bash, MSYS2 and Cygwin programs cannot start in an AppContainer; use cmd or PowerShell";
    if (code == GIT_DIED && !_stricmp(path_name(program), "git.exe"))
        return "if it could not open /dev/null, this Windows denies NUL to AppContainers";
    for (size_t i = 0; i < SB_COUNT(statuses); i++)
        if (statuses[i].code == code)
            return statuses[i].meaning;
    return NULL;
}

void ending_describe(sb_arena *arena, const char *program, uint32_t code, sb_run_result *result)
{
    const char *meaning = meaning_of(arena, program, code);
    result->exit_code = SB_MIN(code, LARGEST);
    if (meaning || code > LARGEST)
        SB_PUSH(arena, &result->notes,
                arena_format(arena,
                             code >> 31 ? "the command's exit code was 0x%X%s%s"
                                        : "the command's exit code was %u%s%s",
                             code, meaning ? ": " : "", meaning ? meaning : ""));
}
