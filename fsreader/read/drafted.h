// The file tools' reads of a named draft: its changes over the workspace as it is now, under the same rules.
#pragma once

#include "common/store/draft.h"
#include "fsreader/read/read.h"

// The last one that was read, so that the next read costs only its new checkpoints.
typedef struct {
    sb_arena arena;
    sb_draft draft;
} kept_draft;

typedef struct {
    read_view *view;
    sb_draft *draft; // NULL if there is only the workspace
} drafted_view;

#define SCOPED_DRAFTED __attribute__((cleanup(drafted_close))) drafted_view

// A draft that does not exist yet changes nothing, and neither does the name "".
SB_RESULT drafted_open(kept_draft *kept, os_dir drafts, const char *name, drafted_view *drafted);
void drafted_close(drafted_view *drafted);

// As their namesakes in read.h.
SB_RESULT drafted_content(const drafted_view *drafted, sb_bytes path, read_limit limit, sb_buffer *content,
                          sb_file_state *state);
SB_RESULT drafted_state(const drafted_view *drafted, sb_bytes path, sb_file_state *state);
SB_RESULT drafted_listing(const drafted_view *drafted, sb_arena *arena, sb_bytes path, read_entries *entries);
