// The records of the read bridge: one log for each run that used it, named by the run's id. So no
// look-up reads another run's records, and only one journald ever writes a log.
#pragma once

#include "common/store/records.h"
#include "common/wire/serve.h"

#define OPERATIONS_DIRECTORY "bridge"

// A log that was not completed can lack this much of its end, and no record is larger than that.
enum { OPERATIONS_UNFLUSHED_MAX = 128 * 1024, OPERATION_RECORD_MAX = 2048 };

// Starts as {0}.
typedef struct {
    sb_arena arena;
    const sb_operation_log *header; // set once the channel is the bridge's
    os_dir journal;                 // borrowed
    bool created;                   // at the first record
    os_dir dir;
    record_writer writer;
    uint64_t size, flushed;
    bool broken;
} operation_writer;

// append.c
SB_RESULT operations_begin(const sb_call *call);
// In place of serve_one, from then on. Records get no reply; a flush does. An error ends the channel.
SB_RESULT operations_serve(operation_writer *log, sb_channel *reader);
// Completes the log.
void operations_end(operation_writer *log);

// find.c
SB_RESULT operations_find(const sb_call *call);
SB_RESULT operations_verify(const sb_call *call);

// expire.c. Removes the logs that were last written before the time, and then the oldest until the rest
// take at most `bytes`. A live run's stays.
SB_RESULT operations_expire(os_dir journal, int64_t before, uint64_t bytes);
// The same by the limits of a log that has just ended, unless that was done a short while ago.
SB_RESULT operations_expire_if_due(const operation_writer *log);
