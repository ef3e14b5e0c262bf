// Makes a stored file from a fuzzer's input. No mutation finds a SHA-256 by chance, so the input gives
// payloads that are chained properly, and then says how to damage the result.
#pragma once

#include "common/store/records.h"

// The input is this plan, then payloads, each after its length in two bytes. Offsets count from the end.
typedef struct {
    uint8_t raw; // if odd, the rest of the input is the file itself
    uint8_t flip;
    uint16_t flip_at;
    uint16_t cut;
    uint16_t zero_at;
    uint16_t zeros;
} damage_plan;

typedef struct {
    bool raw;
    SB_LIST(sb_record) records; // as they were before the damage
    size_t intact;              // how many lie wholly before the first damaged byte
    bool whole;
    sb_bytes written;
    sb_bytes content;
} stored_file;

stored_file stored_from(sb_arena *arena, sb_bytes input);
// A directory that lasts as long as the process.
os_dir stored_directory(void);
void stored_put(os_dir dir, const char *name, sb_bytes content);
