// The view is always a copy, whose harvest leaves no marks in the content.
#include "launcher/draft/layer.h"

layer_facts layer_examine(os_dir drafts)
{
    (void)drafts;
    return (layer_facts){.mounts = OS_NONE, .no_overlay = true};
}

sb_error layer_needs_copy(layer_facts *facts, const sb_site *site, os_dir cache, bool *needed)
{
    (void)site, (void)cache;
    *needed = facts->no_overlay;
    return SB_OK;
}

sb_error layer_is_removal(os_dir dir, const char *name, bool *removal)
{
    (void)dir, (void)name;
    *removal = false;
    return SB_OK;
}

sb_error layer_mark_removal(os_dir dir, const char *name)
{
    (void)dir;
    return error_new(SB_UNSUPPORTED, "%s cannot be marked as removed: there is no overlay here", name);
}

sb_error layer_is_replacement(os_dir dir, bool *replacement)
{
    (void)dir;
    *replacement = false;
    return SB_OK;
}

sb_error layer_watch(os_handle watch, os_dir dir, int *number)
{
    (void)watch, (void)dir;
    *number = -1;
    return error_new(SB_UNSUPPORTED, "nothing reports that a file is opened");
}

bool layer_grants_follow_files(void)
{
    return true;
}

bool layer_shows_system_path(const char *path)
{
    (void)path;
    return false; // no draft holds a symlink here
}
