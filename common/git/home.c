#include "common/git/home.h"

#include "common/base/text.h"
#include "common/os/file.h"

static SB_RESULT put(os_dir home, const char *name, sb_bytes content)
{
    OS_SCOPED os_file file = OS_NONE;
    if (!content.size)
        return SB_OK;
    sb_error error = os_create_file(home, name, &file);
    return error ? error_unless(error, SB_EXISTS) : os_write_at(file, 0, content);
}

sb_error git_home_furnish(os_dir home, const sb_view_plan *plan)
{
    SB_TRY(put(home, ".gitconfig", bytes_of(plan->git_config)));
    return put(home, GIT_HOME_IGNORE, plan->git_ignore);
}
