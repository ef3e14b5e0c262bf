#include "launcher/run/linux/adopt.h"

#include "common/base/digest.h"
#include "common/os/file.h"
#include "common/os/linux/native.h"
#include "common/paths/path.h"

#include <fcntl.h>

enum { OVERFLOW_ID = 65534 };

// An id that is not mapped shows as nobody's, which tells nothing if the caller is nobody. A change of
// owner to no one in particular makes the overlay say.
static bool is_refused(os_dir dir, const char *name, const os_status *status)
{
    bool may_be = status->foreign || getuid() == OVERFLOW_ID || getgid() == OVERFLOW_ID;
    return may_be && fchownat(dir, name, (uid_t)-1, (gid_t)-1, AT_SYMLINK_NOFOLLOW) < 0 && errno == EOVERFLOW;
}

static SB_RESULT make_copy(sb_arena *arena, os_dir dir, const char *name, os_status *status,
                           const char *copy_name)
{
    OS_SCOPED os_file original = OS_NONE, copy = OS_NONE;
    const char *target;
    if (status->kind == OS_SYMLINK) {
        SB_TRY(os_read_link(arena, dir, name, &target));
        SB_TRY(os_make_link(dir, copy_name, target));
    } else {
        SB_TRY(os_open_file(dir, name, &original, status));
        SB_TRY(os_create_file(dir, copy_name, &copy));
        SB_TRY(os_copy_content(original, copy, status->size));
        SB_TRY(os_set_mode(copy, status->mode));
    }
    SB_TRY(os_set_time_at(dir, copy_name, status->mtime));
    return os_publish_replacing(dir, copy_name, name);
}

sb_error adopt_file(os_dir dir, const char *name, bool to_write)
{
    os_status status;
    SB_TRY(os_status_at(dir, name, &status));
    if ((status.kind != OS_FILE && status.kind != OS_SYMLINK) ||
        (to_write && getuid() != 0 && faccessat(dir, name, W_OK, 0) < 0) || !is_refused(dir, name, &status))
        return SB_OK;
    SB_SCOPED_ARENA arena = {0};
    const char *copy_name = arena_format(&arena, PATH_RESERVED_PREFIX "%s", id_new(&arena));
    sb_error error = make_copy(&arena, dir, name, &status, copy_name);
    if (error)
        sb_ignore(os_remove(dir, copy_name, OS_FILE));
    return error;
}
