// The command's private terminal. It is made inside the sandbox, and its master side is sent out.
#pragma once

#include "common/wire/messages.h"
#include "launcher/run/linux/init.h"

// In init: puts the terminal in place of the command's pipes.
SB_RESULT terminal_open(const sb_view_plan *plan, init_order *order);
// In the launcher: OS_NONE if init failed before it got that far.
os_handle terminal_receive(os_handle hand_over);
void terminal_resize(os_handle master, uint64_t rows, uint64_t columns);
