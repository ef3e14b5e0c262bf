// Turns a command's words into the program and the one line that Windows passes to it.
#pragma once

#include "common/base/error.h"

typedef struct {
    const char *program;
    const char *line;
} sb_command_line;

// A bare name is looked for on the run's PATH and never in its directory, which is untrusted. NULL if there
// is no such program.
const char *command_find(sb_arena *arena, const char *name, const char *directory, sb_texts variables);
// What follows cmd's /c is a script, and is not quoted again. A batch file is run by `shell`, and each word
// reaches it as text. SB_USAGE for words that cannot be passed.
SB_RESULT command_compose(sb_arena *arena, const char *program, sb_texts argv, const char *shell,
                          sb_command_line *command);
