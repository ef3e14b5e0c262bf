// One append-only file of the journal. Several journald share it: each takes its lock to find the
// end, and to write. What lies before the end never changes, so reading needs no lock.
#pragma once

#include "common/store/records.h"

typedef struct {
    os_dir dir; // borrowed
    const char *name;
    os_file file;
    record_reader reader;
    uint64_t end; // of the last whole record; 0 if there is not even a header
} sb_log;

#define SCOPED_LOG __attribute__((cleanup(log_close))) sb_log
#define NO_LOG ((sb_log){.file = OS_NONE})

// Returns with the lock held. It reads one record, unless the tail is torn. Without `create`, a
// missing file is an empty log.
SB_RESULT log_open(sb_arena *arena, os_dir dir, const char *name, bool create, sb_log *log);
void log_unlock(const sb_log *log);
// Drops a torn tail first. After a failure the record is cut off again, but may still be on the disk.
SB_RESULT log_append(sb_log *log, sb_message message, bool flush);
// Reads the record that ends at `offset`, and moves that to its start.
SB_RESULT log_previous(sb_log *log, sb_arena *arena, uint64_t *offset, sb_schema_getter schema, void *body);
void log_close(sb_log *log);

// A replacement is written beside the log, then takes its name in one step.
SB_RESULT log_begin_replacement(const sb_log *log, os_file *file);
SB_RESULT log_replace(const sb_log *log, record_writer *replacement);
