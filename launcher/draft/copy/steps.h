// The two steps of filling a copy.
#pragma once

#include "launcher/draft/copy/copy.h"

// Replaces the index by one of what the run is to see. The view gets exactly those directories, and loses
// every other name.
SB_RESULT copy_shape(sb_copy *copy, const copy_source *source);
// Copies each file and link that is missing or out of date, and gives directories their modes and times.
SB_RESULT copy_refresh(sb_copy *copy, const copy_source *source);
