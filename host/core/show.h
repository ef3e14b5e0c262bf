// The wording that both hosts share.
#pragma once

#include "common/wire/messages.h"
#include "host/core/output.h"

// The message, the first paths and the remedy.
void show_error(sb_output *out, const char *program, sb_error error);
void show_notes(sb_output *out, sb_texts notes);
// A column with the local time.
void show_time(sb_output *out, int64_t time);
// A column with a count: "1 change ", "12 changes".
void show_change_count(sb_output *out, uint64_t count);
// The columns of one transaction, without an end of line.
void show_transaction(sb_output *out, const sb_transaction_info *info);
