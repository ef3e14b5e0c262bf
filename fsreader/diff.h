// A draft as a patch.
#pragma once

#include "common/store/site.h"
#include "common/wire/serve.h"

typedef struct {
    sb_site site;
    os_dir drafts;
} sb_reader;

SB_RESULT diff_show(const sb_call *call);
