// A draft a file at a time, for choosing what to commit.
#pragma once

#include "common/wire/serve.h"

SB_RESULT review_list_hunks(const sb_call *call);
SB_RESULT review_read_side(const sb_call *call);
