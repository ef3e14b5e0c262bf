// The view as an overlay: the draft, over whiteouts for the hidden paths, over the workspace.
// All calls work from the skeleton's base, and give a detached mount.
#pragma once

#include "common/store/site.h"
#include "common/wire/messages.h"

// One that is `lasting` holds on to nothing of the sandbox's own memory.
SB_RESULT overlay_view(const sb_site *site, const sb_view_plan *plan, bool lasting, os_handle *view,
                       os_handle *git_view);
SB_RESULT overlay_read_only(const char *path, os_handle *tree);
// A directory for writes that go with the run: in memory if the kernel allows, or else in the draft.
const char *overlay_throwaway_store(sb_arena *arena, const sb_view_plan *plan);
// Writable, with the writes kept in that directory.
SB_RESULT overlay_throwaway(const char *store, const char *path, os_handle *tree);
const char *overlay_draft_path(sb_arena *arena, const sb_view_plan *plan);
// Whether that file system can hold a top layer.
bool overlay_can_write_to(const char *path);
