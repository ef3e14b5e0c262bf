#include "launcher/run/linux/lift.h"

#include "common/base/digest.h"
#include "common/os/attributes.h"
#include "launcher/run/linux/adopt.h"

// Each level holds two descriptors.
enum { DEPTH_MAX = 200 };

static SB_RESULT merge(os_dir from_parent, const char *from, os_dir to_parent, const char *to, int depth);

static SB_RESULT move_entries(os_dir from, os_dir to, int depth)
{
    SB_SCOPED_ARENA arena = {0};
    os_entries entries;
    SB_TRY(os_list(&arena, from, &entries));
    SB_EACH(entry, entries) {
        sb_error error = os_publish_no_replace(from, entry->name, to, entry->name);
        if (error && entry->kind != OS_DIRECTORY && !adopt_file(from, entry->name, false))
            error = os_publish_no_replace(from, entry->name, to, entry->name);
        SB_TRY(error && entry->kind == OS_DIRECTORY ? merge(from, entry->name, to, entry->name, depth + 1)
                                                    : error);
    }
    return SB_OK;
}

// Moves all that is in one directory to another, which it creates if need be, and removes the first.
static SB_RESULT merge(os_dir from_parent, const char *from, os_dir to_parent, const char *to, int depth)
{
    OS_SCOPED os_dir source = OS_NONE, target = OS_NONE;
    os_status status;
    if (depth > DEPTH_MAX)
        return error_new(SB_LIMIT, "the directory is too deep to rename");
    SB_TRY(os_status_at(from_parent, from, &status));
    SB_TRY(error_unless(os_make_dir(to_parent, to), SB_EXISTS));
    SB_TRY(os_set_mode_at(from_parent, from, status.mode | 0700));
    SB_TRY(os_set_mode_at(to_parent, to, status.mode | 0700));
    SB_TRY(os_open_beneath(from_parent, from, &source));
    SB_TRY(os_open_beneath(to_parent, to, &target));
    sb_error error = move_entries(source, target, depth);
    sb_ignore(os_copy_attributes(source, target));
    sb_ignore(os_set_mode(source, status.mode));
    SB_TRY(os_set_mode(target, status.mode));
    SB_TRY(os_set_time(target, status.mtime));
    return error ? error : os_remove(from_parent, from, OS_DIRECTORY);
}

sb_error lift_directory(os_dir parent, const char *name)
{
    // Not a reserved name: if the run is killed just now, the review must still show the files.
    SB_SCOPED_ARENA arena = {0};
    const char *temporary = arena_format(&arena, ".renaming-%s", id_new(&arena));
    sb_error error = merge(parent, name, parent, temporary, 0);
    if (!error)
        return os_publish_no_replace(parent, temporary, parent, name);
    sb_ignore(merge(parent, temporary, parent, name, 0));
    return error;
}
