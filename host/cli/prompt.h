// Questions to the person at the terminal.
#pragma once

#include "host/core/output.h"

typedef enum { CHOICE_UNCLEAR, CHOICE_COMMIT, CHOICE_DIFF, CHOICE_KEEP, CHOICE_DISCARD } sb_choice;

bool prompt_is_possible(void);
// The line that was typed after the question appeared, trimmed and in lower case. NULL if the input
// ended or a signal arrived on `events`.
const char *prompt_ask(sb_arena *arena, sb_output *out, os_handle events, const char *question);
// No answer, and an empty one, keep the draft.
sb_choice prompt_choice(const char *answer);
