#include "launcher/draft/layer.h"

// The launcher grants what it finds ungranted.
sb_error layer_admit_runs(const char *view_path, os_dir view, os_dir dir, bool packages)
{
    (void)view_path, (void)view, (void)dir, (void)packages;
    return SB_OK;
}
