#include "launcher/run/linux/overlay.h"

#include "common/base/digest.h"
#include "common/os/attributes.h"
#include "common/os/linux/native.h"
#include "common/paths/path.h"
#include "common/store/draft.h"
#include "common/store/tree.h"
#include "launcher/run/linux/skeleton.h"

#include <fcntl.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/xattr.h>

// Layers are named by descriptor, since the option syntax gives `:` and `,` a meaning.
#define BY_DESCRIPTOR SKELETON_ROOT "/proc/self/fd/%d"

typedef const char *const mount_option[2];

static SB_RESULT mount_overlay(mount_option *options, size_t count, unsigned attributes, os_handle *mounted)
{
    OS_SCOPED os_handle context = fsopen("overlay", FSOPEN_CLOEXEC);
    LINUX_TRY(context, "mount", "an overlay");
    for (size_t i = 0; i < count; i++)
        LINUX_TRY(fsconfig(context, options[i][1] ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG, options[i][0],
                           options[i][1], 0),
                  "set the overlay option", options[i][0]);
    LINUX_TRY(fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0), "mount", "an overlay");
    *mounted = fsmount(context, FSMOUNT_CLOEXEC, attributes | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
    LINUX_TRY(*mounted, "mount", "an overlay");
    return SB_OK;
}

// A directory of the middle layer stands in for the real one, so it has to look the same.
static SB_RESULT mirror(dir_trail *real, dir_trail *layer, const char *name)
{
    os_status status;
    SB_TRY(trail_enter(real, name));
    SB_TRY(os_status_of(trail_top(real), &status));
    SB_TRY(error_unless(os_make_dir(trail_top(layer), name), SB_EXISTS));
    SB_TRY(trail_enter(layer, name));
    return os_set_mode(trail_top(layer), status.mode);
}

static SB_RESULT leave_mirror(dir_trail *real, dir_trail *layer, sb_buffer *path)
{
    os_status status;
    SB_TRY(os_status_of(trail_top(real), &status));
    SB_TRY(os_set_time(trail_top(layer), status.mtime));
    buffer_resize(path, path_parent_size(buffer_text(path)));
    SB_TRY(trail_leave(real));
    return trail_leave(layer);
}

// Whiteouts, not covering mounts: those would break `rm -rf` and `git add -A`. The paths come in
// tree order. If a parent has moved since the survey, the secret has too, and the run is refused.
static SB_RESULT add_to_layer(os_dir workspace, sb_texts paths, bool hide)
{
    OS_SCOPED os_dir top = OS_NONE;
    SB_TRY(os_open_root(SKELETON_LAYER, &top));
    SCOPED_TRAIL real = {.root = workspace}, layer = {.root = top};
    SB_SCOPED_BUFFER at = {0};
    SB_EACH(path, paths) {
        SB_SCOPED_ARENA arena = {0};
        while (!path_below(buffer_text(&at), *path))
            SB_TRY(leave_mirror(&real, &layer, &at));
        const char *rest = path_below(buffer_text(&at), *path);
        for (const char *slash; (slash = strchr(rest, '/')); rest = slash + 1) {
            const char *name = arena_copy(&arena, rest, (size_t)(slash - rest));
            SB_TRY(mirror(&real, &layer, name));
            path_push(&at, name);
        }
        if (hide) {
            LINUX_TRY(mknodat(trail_top(&layer), rest, S_IFCHR, 0), "hide", *path);
        } else {
            SB_TRY(mirror(&real, &layer, rest));
            path_push(&at, rest);
        }
    }
    while (at.size)
        SB_TRY(leave_mirror(&real, &layer, &at));
    return SB_OK;
}

// Each takes the place of a whiteout. Below a hidden directory there is none, and nothing to do.
static SB_RESULT add_substitutes(sb_texts pairs)
{
    OS_SCOPED os_dir layer = OS_NONE;
    SB_TRY(os_open_root(SKELETON_LAYER, &layer));
    SCOPED_CURSOR cursor = cursor_at(layer);
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        OS_SCOPED os_file file = OS_NONE;
        os_dir parent;
        os_status status;
        SB_TRY(cursor_status(&cursor, pairs.items[i], &parent, &status));
        if (status.kind != OS_SPECIAL)
            continue;
        SB_TRY(os_remove(parent, path_name(pairs.items[i]), OS_SPECIAL));
        SB_TRY(os_create_file(parent, path_name(pairs.items[i]), &file));
        SB_TRY(os_write_at(file, 0, bytes_of(pairs.items[i + 1])));
    }
    return SB_OK;
}

// The overlay cannot copy up a directory of another owner or group, but it can our own stand-in.
static SB_RESULT build_layer(os_dir workspace, const sb_view_plan *plan)
{
    LINUX_TRY(mkdir(SKELETON_LAYER, 0700), "create", "the middle layer");
    SB_TRY(add_to_layer(workspace, plan->hidden, true));
    SB_TRY(add_substitutes(plan->substitutes));
    return error_unless(add_to_layer(workspace, plan->foreign_dirs, false), SB_NOT_FOUND);
}

// Other users and groups have no ids in here. The rest of an ACL still decides the modes of new files.
static sb_bytes without_strangers(sb_arena *arena, sb_bytes acl)
{
    struct posix_acl_xattr_entry entry;
    uint8_t *kept = arena_copy(arena, acl.data, acl.size);
    size_t size = sizeof(struct posix_acl_xattr_header);
    for (size_t at = size; at + sizeof entry <= acl.size; at += sizeof entry) {
        memcpy(&entry, acl.data + at, sizeof entry);
        if (entry.e_tag != ACL_USER && entry.e_tag != ACL_GROUP) {
            memcpy(kept + size, &entry, sizeof entry);
            size += sizeof entry;
        }
    }
    return (sb_bytes){kept, size};
}

// The view's root is the draft's own directory, and has to pass on what the workspace would.
static SB_RESULT pass_on_acl(os_dir workspace, const char *content_path)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir content = OS_NONE;
    os_legacy legacy;
    os_status status;
    SB_TRY(os_read_legacy(&arena, workspace, &legacy));
    if (!legacy.acl.size)
        return SB_OK;
    SB_TRY(os_open_root(content_path, &content));
    SB_TRY(os_status_of(content, &status));
    sb_ignore(
        os_apply_legacy(&(os_legacy){.acl = without_strangers(&arena, legacy.acl)}, content, OS_DIRECTORY));
    return os_set_mode(content, status.mode);
}

static SB_RESULT explain(sb_error error)
{
    if (!error || error->native != EINVAL)
        return error;
    return error_remedy(
        error_wrap(error, SB_ISOLATION, "the workspace or the state root does not allow it"),
        "Unmount whatever is mounted inside the workspace, and keep the state root on a local "
        "file system that is not itself an overlay.");
}

// An overlay mounts without them, but can then neither remove a directory of the layer below nor
// rename a new one into it. A tmpfs has none before Linux 6.6.
static bool has_user_attributes(const char *path)
{
    return getxattr(path, "user.overlay.opaque", NULL, 0) >= 0 || errno != EOPNOTSUPP;
}

static const char *draft_path(sb_arena *arena, const sb_view_plan *plan)
{
    return arena_format(arena, SKELETON_DRAFTS "/%s/%s", plan->workspace_id, plan->draft);
}

sb_error overlay_view(const sb_site *site, const sb_view_plan *plan, os_handle *view)
{
    // The launcher's handle belongs to the host's mount namespace, where we cannot mount from.
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir workspace = OS_NONE;
    const char *id;
    SB_TRY(os_open_root(site->workspace_path, &workspace));
    SB_TRY(site_identify(&arena, workspace, &id));
    if (strcmp(id, site->workspace_id) != 0)
        return error_new(SB_WORKSPACE_REPLACED, "the workspace was replaced as the run started");
    bool layered = plan->hidden.count || plan->foreign_dirs.count;
    if (layered)
        SB_TRY(build_layer(workspace, plan));

    const char *draft = draft_path(&arena, plan);
    if (!has_user_attributes(draft))
        return error_remedy(
            error_new(SB_ISOLATION, "the state root's file system has no extended attributes"),
            "Give --state-root a directory on one that has, such as ext4, XFS or btrfs.");
    SB_TRY(pass_on_acl(workspace, path_join(&arena, draft, DRAFT_CONTENT)));
    // Without `volatile`, unmounting would wait for all of the disk's dirty data.
    mount_option options[] = {
        {"lowerdir",
         arena_format(&arena, "%s" BY_DESCRIPTOR, layered ? SKELETON_LAYER ":" : "", (int)workspace)},
        {"upperdir", path_join(&arena, draft, DRAFT_CONTENT)},
        {"workdir", path_join(&arena, draft, DRAFT_SCRATCH)},
        {"userxattr", NULL},
        {"volatile", NULL},
        {"index", "off"},
    };
    return explain(mount_overlay(options, SB_COUNT(options), 0, view));
}

sb_error overlay_read_only(const char *path, os_handle *tree)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    SB_TRY(os_open_root(path, &dir));
    if (mkdir(SKELETON_EMPTY, 0755) < 0 && errno != EEXIST)
        return linux_error("create", "an empty layer");
    mount_option options[] = {{"lowerdir", arena_format(&arena, BY_DESCRIPTOR ":" SKELETON_EMPTY, (int)dir)},
                              {"userxattr", NULL}};
    return error_wrap(mount_overlay(options, SB_COUNT(options), MOUNT_ATTR_RDONLY, tree), SB_POLICY,
                      "%s cannot be exposed", path);
}

const char *overlay_throwaway_store(sb_arena *arena, const sb_view_plan *plan)
{
    if (has_user_attributes("."))
        return ".";
    return path_join(arena, draft_path(arena, plan), DRAFT_SCRATCH "/" DRAFT_CACHES);
}

sb_error overlay_throwaway(const char *store, const char *path, os_handle *tree)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    SB_TRY(os_open_root(path, &dir));
    const char *upper = path_join(&arena, store, id_new(&arena));
    const char *work = path_join(&arena, store, id_new(&arena));
    if (mkdir(store, 0700) < 0 && errno != EEXIST)
        return linux_error("create", "a private layer");
    LINUX_TRY(mkdir(upper, 0755), "create", "a private layer");
    LINUX_TRY(mkdir(work, 0700), "create", "a private layer");
    mount_option options[] = {{"lowerdir", arena_format(&arena, BY_DESCRIPTOR, (int)dir)},
                              {"upperdir", upper},
                              {"workdir", work},
                              {"userxattr", NULL},
                              {"volatile", NULL}};
    return mount_overlay(options, SB_COUNT(options), 0, tree);
}
