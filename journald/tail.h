// Tells a write that power loss cut short, which may be dropped, from damage, which may not: dropping
// a whole COMMIT record would roll back what was acknowledged.
#pragma once

#include "common/store/records.h"

// The end of the last whole record, or 0. SB_DAMAGED if anything but a torn write follows it.
SB_RESULT tail_find_end(record_reader *reader, os_file file, const char *name, uint64_t *end);
