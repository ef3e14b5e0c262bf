// Tokens and passwords in a git repository's own configuration.
#pragma once

#include "common/base/memory.h"

// Adds the configuration without them to `clean`. False if it had none.
bool git_credentials_remove(sb_bytes config, sb_buffer *clean);
