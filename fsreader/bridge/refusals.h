// What the bridge refused, for the run's result: each thing once, with the policy that would allow it.
#pragma once

#include "common/wire/channel.h"
#include "fsreader/read/read.h"

// Starts as {0}.
typedef struct {
    sb_arena arena;
    SB_LIST(sb_denial) denials;
    size_t sent;
} refusal_list;

// Notes a limit, and gives the client's error.
SB_RESULT refusals_limit(refusal_list *list, const char *what, read_limit limit);
// Notes any other refusal.
void refusals_add(refusal_list *list, const read_view *view, const char *path, sb_error error);
// Those that have not been sent yet.
SB_RESULT refusals_send(refusal_list *list, sb_channel *host);
