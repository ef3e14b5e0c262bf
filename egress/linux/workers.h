// Threads that are used again. Starting two would be most of what a short connection costs.
#pragma once

#include <stdbool.h>

// The work starts at once, on an idle thread or a new one. False if there can be no more.
bool workers_start(void (*work)(void *argument), void *argument);
