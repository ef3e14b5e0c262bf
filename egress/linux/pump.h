// Moves bytes from one blocking socket to another.
#pragma once

#include "common/os/handle.h"

// Bytes count before they are sent, so that no answer to them can come first.
typedef _Atomic uint64_t byte_count;

typedef enum { PUMP_ENDED, PUMP_SOURCE_FAILED, PUMP_SINK_FAILED } pump_end;

// `count` may be NULL.
bool pump_send(os_handle to, sb_bytes bytes, byte_count *count);
pump_end pump_all(os_handle from, os_handle to, byte_count *count);
