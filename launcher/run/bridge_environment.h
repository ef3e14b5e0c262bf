#pragma once

#include "common/base/memory.h"

// The command's variables, with those added by which it finds the clients and they find the relay.
// `separator` stands between the entries of PATH. The list ends in NULL.
sb_texts bridge_environment(sb_arena *arena, sb_texts variables, const char *clients, const char *address,
                            char separator);
