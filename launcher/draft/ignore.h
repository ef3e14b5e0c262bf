// Which changes .gitignore covers, as the files stand in the view.
#pragma once

#include "launcher/draft/drafter.h"

#define IGNORE_FILE ".gitignore"

SB_RESULT ignore_mark(os_dir workspace, const open_run *run, change_list changes);
