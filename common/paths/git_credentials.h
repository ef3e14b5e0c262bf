// Tokens and passwords in a git repository's own configuration, and in the addresses that its reflogs record.
#pragma once

#include "common/base/memory.h"

bool git_looks_like_config(sb_bytes content);
bool git_looks_like_reflog(sb_bytes content);
// Adds the configuration or reflog without them to `clean`. False if it had none.
bool git_credentials_remove(sb_bytes config, sb_buffer *clean);
// Adds the edited configuration to `whole`, with the credentials of the real one that it was made from.
// One whose line is gone stays as a comment. False if there are too many.
bool git_credentials_restore(sb_bytes real, sb_bytes edited, sb_buffer *whole);
