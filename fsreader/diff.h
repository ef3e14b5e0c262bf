// A draft as a patch.
#pragma once

#include "fsreader/reader.h"

SB_RESULT diff_show(const sb_call *call);
