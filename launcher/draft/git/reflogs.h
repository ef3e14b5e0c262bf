// `git pull ADDRESS REFSPEC` records the address in the reflog of each ref that it fetches. A repository may
// have thousands of those, too many to read for every run. But git appends to a reflog only while it has a
// lock file beside the ref, so what a listing has found in them holds until the refs' directory changes.
#pragma once

#include "common/store/site.h"
#include "launcher/draft/listing.h"

// Takes RULE_SUSPECT from those that have no credentials. `began` is a stamp from before the call.
void reflogs_clear(sb_listing *listing, os_dir dir, const char *path, int64_t began);
// False if one of those may have grown since.
bool reflogs_are_unchanged(const sb_listing *listing, const sb_site *site, const char *path);
