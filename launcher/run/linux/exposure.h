// What the policy may show a run of the host's files.
#pragma once

#include "common/store/site.h"

typedef struct {
    const char *real; // NULL if there is nothing to show
    bool is_directory;
} sb_exposure;

SB_RESULT exposure_of_path(sb_site *site, const char *path, sb_exposure *exposure);
SB_RESULT exposure_of_device(const char *path, sb_exposure *exposure);
