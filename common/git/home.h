// What git finds in a run's private home.
#pragma once

#include "common/os/dir.h"
#include "common/wire/messages.h"

#define GIT_HOME_IGNORE ".gitignore-of-caller"

// A file that the policy exposes under one of the names stays.
SB_RESULT git_home_furnish(os_dir home, const sb_view_plan *plan);
