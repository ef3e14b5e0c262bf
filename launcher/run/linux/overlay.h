// The view as an overlay: the draft, over whiteouts for the hidden paths, over the workspace.
// All calls work from the skeleton's base, and give a detached mount.
#pragma once

#include "common/store/site.h"
#include "common/wire/messages.h"

SB_RESULT overlay_view(const sb_site *site, const sb_view_plan *plan, os_handle *view);
SB_RESULT overlay_read_only(const char *path, os_handle *tree);
// Writable, with the writes kept in memory until the run ends.
SB_RESULT overlay_throwaway(const char *path, os_handle *tree);
