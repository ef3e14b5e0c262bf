// Which changes .gitignore covers, as the files stand in the view.
#pragma once

#include "common/store/draft.h"

SB_RESULT ignore_mark(os_dir workspace, sb_draft *draft);
