#pragma once

#include "common/os/handle.h"

// A stream in both directions to the relay.
SB_RESULT connect_to_relay(const char *address, os_handle *stream);
