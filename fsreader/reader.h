// What the host's fsreader keeps between requests.
#pragma once

#include "common/wire/serve.h"
#include "fsreader/read/drafted.h"

// The last request's policy, since the next one's is nearly always the same.
typedef struct {
    sb_arena arena;
    sb_bytes source; // the encoded policy_source; empty if there is no view
    uint64_t file_bytes;
    read_view view;
} kept_view;

typedef struct {
    sb_site site;
    os_dir drafts;
    kept_view kept;
    kept_draft drafted;
} sb_reader;
