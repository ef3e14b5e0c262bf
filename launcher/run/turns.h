// A launcher that a lasting host starts once, and that serves one run after another. Each is a turn,
// with nothing in it of the one before, unless that hands on a view in which it changed nothing.
#pragma once

#include <stdbool.h>

// Calls `serve` for one turn after another, until one returns without having passed the streams on.
int turns_serve(int (*serve)(void));
// This turn reads and writes the launcher's streams no more. The next may start while it cleans up.
void turn_pass(bool with_view);
