// `ysb diff --stat`: a line for each file, with a bar for the lines that it gains and loses.
#pragma once

#include "common/wire/messages.h"
#include "host/core/output.h"

typedef SB_LIST(sb_file_stat) file_stats;

void stat_show(sb_output *out, file_stats files);
