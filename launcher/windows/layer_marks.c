#include "launcher/layer_marks.h"

// There are no overlays.
sb_error layer_copy_marks(void *context, os_dir from, os_dir to, const char *name, const os_status *status)
{
    (void)context, (void)from, (void)to, (void)name, (void)status;
    return SB_OK;
}
