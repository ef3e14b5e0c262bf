// The reading half of the host's file tools.
#pragma once

#include "fsreader/reader.h"

SB_RESULT tools_identify(const sb_call *call);
SB_RESULT tools_read_file(const sb_call *call);
SB_RESULT tools_stat(const sb_call *call);
SB_RESULT tools_list(const sb_call *call);
