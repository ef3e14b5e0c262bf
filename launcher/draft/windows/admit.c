#include "launcher/draft/layer.h"

#include "launcher/windows/view.h"

sb_error layer_admit_runs(const char *view_path, os_dir view, os_dir dir, bool packages)
{
    SB_SCOPED_ARENA arena = {0};
    const char *path;
    (void)view;
    SB_TRY(windows_final_path(&arena, dir, &path));
    return view_admit(view_path, path, packages);
}
