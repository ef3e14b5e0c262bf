// What a command is told: its variables, and how history names it.
#pragma once

#include "common/base/error.h"

// The allowlisted part of the caller's environment, then each wish in turn: NAME passes the caller's
// value on, and NAME=VALUE sets one.
sb_texts environment_build(sb_arena *arena, sb_texts caller, sb_texts wishes);
// The words as a shell would read them, cut to SB_COMMAND_MAX.
const char *command_summary(sb_arena *arena, sb_texts argv);
// NULL if it is not set.
const char *environment_value(sb_texts variables, const char *name);
