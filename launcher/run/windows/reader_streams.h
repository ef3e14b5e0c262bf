// The streams to and from the bridge's fsreader. They may not be overlapped, or be tied to the host's own
// completion port, so each has a thread that reports to ours.
#pragma once

#include "common/os/windows/native.h"

// The keys of its reports. With the first, the size is that of `heard`.
enum { READER_SPOKE = 1, READER_WAS_TOLD, READER_KEYS_END };
enum { READER_PIECE = 256 * 1024 };

// It must stay where it is until this process ends.
typedef struct {
    HANDLE port;
    HANDLE may_hear, may_tell;
    uint8_t heard[READER_PIECE];
    sb_buffer telling;
} reader_streams;

SB_RESULT reader_start(reader_streams *reader, HANDLE port);
// `heard` has been used, and may be filled again.
void reader_hear_more(reader_streams *reader);
// Not again before READER_WAS_TOLD.
void reader_tell(reader_streams *reader, sb_bytes bytes);
