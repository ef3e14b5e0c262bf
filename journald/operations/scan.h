// Reads one run's log from its start, as far as its records are whole.
#pragma once

#include "journald/operations/operations.h"

typedef struct {
    os_file file;
    record_reader reader;
    uint64_t offset;
    bool live;     // its journald is still writing
    bool complete; // it ends in `done`
    bool ended;
    sb_operation_log header;
} operation_scan;

#define SCOPED_SCAN __attribute__((cleanup(scan_close))) operation_scan
#define NO_SCAN ((operation_scan){.file = OS_NONE})

// A log that is missing, or has not even a header, is `ended` at once.
SB_RESULT scan_open(sb_arena *arena, os_dir journal, const char *run_id, operation_scan *scan);
// Gives the next record, unless it sets `ended`. Records that do not hold `needle` are passed unchecked.
SB_RESULT scan_next(operation_scan *scan, sb_arena *arena, const char *needle, sb_operation_record *record);
void scan_close(operation_scan *scan);
