#include "launcher/run/linux/overlay.h"

#include "common/base/digest.h"
#include "common/git/layout.h"
#include "common/os/attributes.h"
#include "common/os/linux/native.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/draft.h"
#include "common/store/stand_ins.h"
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

#define WHITEOUT_LAYER SKELETON_LAYERS "/whiteouts"
#define STAND_IN_LAYER SKELETON_LAYERS "/stand-ins"
#define GIT_FILE_LAYER SKELETON_LAYERS "/git-file"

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

// Builds one of the layers between the workspace and the draft. Paths come in tree order.
typedef struct {
    os_dir top;
    dir_trail real, layer;
    sb_buffer at;
} layer_builder;

#define SCOPED_BUILDER __attribute__((cleanup(builder_release))) layer_builder

static void builder_release(layer_builder *self)
{
    trail_release(&self->real);
    trail_release(&self->layer);
    buffer_release(&self->at);
    os_close(&self->top);
}

static SB_RESULT builder_begin(layer_builder *self, const char *layer, os_dir workspace)
{
    if (mkdir(layer, 0700) < 0 && errno != EEXIST)
        return linux_error("create", "a middle layer");
    SB_TRY(os_open_root(layer, &self->top));
    self->real.root = workspace;
    self->layer.root = self->top;
    return SB_OK;
}

// A directory of a middle layer stands in for the real one, so it has to look the same.
static SB_RESULT mirror(layer_builder *self, const char *name)
{
    os_status status;
    SB_TRY(trail_enter(&self->real, name));
    SB_TRY(os_status_of(trail_top(&self->real), &status));
    SB_TRY(error_unless(os_make_dir(trail_top(&self->layer), name), SB_EXISTS));
    SB_TRY(trail_enter(&self->layer, name));
    path_push(&self->at, name);
    return os_set_mode(trail_top(&self->layer), status.mode);
}

static SB_RESULT leave_mirror(layer_builder *self)
{
    os_status status;
    SB_TRY(os_status_of(trail_top(&self->real), &status));
    SB_TRY(os_set_time(trail_top(&self->layer), status.mtime));
    buffer_resize(&self->at, path_parent_size(buffer_text(&self->at)));
    SB_TRY(trail_leave(&self->real));
    return trail_leave(&self->layer);
}

// "" leaves every directory.
static SB_RESULT mirror_parents(layer_builder *self, const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    while (!path_below(buffer_text(&self->at), path))
        SB_TRY(leave_mirror(self));
    const char *rest = path_below(buffer_text(&self->at), path);
    for (const char *slash; (slash = strchr(rest, '/')); rest = slash + 1)
        SB_TRY(mirror(self, arena_copy(&arena, rest, (size_t)(slash - rest))));
    return SB_OK;
}

// Whiteouts, not covering mounts: those would break `rm -rf` and `git add -A`. If a parent has moved since
// the survey, the secret has too, and the run is refused.
static SB_RESULT add_to_layer(os_dir workspace, sb_texts paths, bool hide)
{
    SCOPED_BUILDER self = {OS_NONE};
    SB_TRY(builder_begin(&self, WHITEOUT_LAYER, workspace));
    SB_EACH(path, paths) {
        SB_TRY(mirror_parents(&self, *path));
        if (hide)
            LINUX_TRY(mknodat(trail_top(&self.layer), path_name(*path), S_IFCHR, 0), "hide", *path);
        else
            SB_TRY(mirror(&self, path_name(*path)));
    }
    return mirror_parents(&self, "");
}

// A layer above the whiteouts, so that a directory in it shows nothing of the hidden one.
static SB_RESULT add_stand_ins(os_dir workspace, sb_bytes block)
{
    SCOPED_BUILDER self = {OS_NONE};
    SB_TRY(builder_begin(&self, STAND_IN_LAYER, workspace));
    for (stand_in each; stand_ins_next(&block, &each);) {
        SB_TRY(mirror_parents(&self, each.path));
        SB_TRY(each.kind == OS_DIRECTORY ? mirror(&self, path_name(each.path))
                                         : stand_in_place(trail_top(&self.layer), &each));
    }
    return mirror_parents(&self, "");
}

// The other layers have the second root under this name.
static SB_RESULT add_git_file(os_dir workspace)
{
    SCOPED_BUILDER self = {OS_NONE};
    SB_SCOPED_BUFFER line = {0};
    os_status status;
    SB_TRY(builder_begin(&self, GIT_FILE_LAYER, workspace));
    SB_TRY(os_status_at(workspace, GIT_DIR, &status));
    SB_TRY(content_load(workspace, GIT_DIR, SB_WORDS_MAX, &line));
    return stand_in_place(self.top, &(stand_in){GIT_DIR, OS_FILE, status.mode, buffer_bytes(&line)});
}

// Adds them to `layers`, topmost first. The overlay cannot copy up a directory of another owner or group,
// but it can our own mirror of it.
static SB_RESULT build_layers(sb_arena *arena, os_dir workspace, const sb_view_plan *plan, sb_texts *layers)
{
    if (plan->stand_ins.size) {
        SB_TRY(add_stand_ins(workspace, plan->stand_ins));
        SB_PUSH(arena, layers, STAND_IN_LAYER);
    }
    if (!plan->hidden.count && !plan->foreign_dirs.count)
        return SB_OK;
    SB_PUSH(arena, layers, WHITEOUT_LAYER);
    SB_TRY(add_to_layer(workspace, plan->hidden, true));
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
    return error_remedy(error_wrap(error, SB_ISOLATION, "the workspace or the state root does not allow it"),
                        "Run the command again. If it stays so, keep the workspace and the state root on "
                        "ext4, XFS or btrfs.");
}

// An overlay mounts without user attributes, but can then neither remove a directory of the layer below nor
// rename a new one into it. A tmpfs has none before Linux 6.6.
bool overlay_can_write_to(const char *path)
{
    return getxattr(path, "user.overlay.opaque", NULL, 0) >= 0 || errno != EOPNOTSUPP;
}

const char *overlay_draft_path(sb_arena *arena, const sb_view_plan *plan)
{
    return arena_format(arena, SKELETON_DRAFTS "/%s/%s", plan->workspace_id, plan->draft);
}

// The launcher's handles belong to the host's mount namespace, where we cannot mount from.
static SB_RESULT open_same(const char *path, const char *wanted, os_dir *dir)
{
    SB_SCOPED_ARENA arena = {0};
    const char *id;
    SB_TRY(os_open_root(path, dir));
    SB_TRY(site_identify(&arena, *dir, &id));
    return strcmp(id, wanted) == 0
               ? SB_OK
               : error_new(SB_WORKSPACE_REPLACED, "%s was replaced as the run started", path);
}

static SB_RESULT mount_view(sb_texts layers, os_dir bottom, const char *upper, const char *work,
                            os_handle *view)
{
    SB_SCOPED_BUFFER lower = {0};
    SB_EACH(layer, layers)
        buffer_format(&lower, "%s:", *layer);
    buffer_format(&lower, BY_DESCRIPTOR, (int)bottom);
    // Without `volatile`, unmounting would wait for all of the disk's dirty data.
    mount_option options[] = {
        {"lowerdir", buffer_text(&lower)},
        {"upperdir", upper},
        {"workdir", work},
        {"userxattr", NULL},
        {"volatile", NULL},
        {"index", "off"},
    };
    return explain(mount_overlay(options, SB_COUNT(options), 0, view));
}

static SB_RESULT mount_git_root(const char *draft, sb_texts layers, os_dir root, os_handle *view)
{
    SB_SCOPED_ARENA arena = {0};
    sb_texts inner = {0};
    struct stat status;
    SB_EACH(layer, layers) {
        const char *path = path_join(&arena, *layer, GIT_DIR);
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            SB_PUSH(&arena, &inner, path);
    }
    const char *upper = path_join(&arena, draft, DRAFT_SCRATCH "/" DRAFT_GIT_LAYER);
    const char *work = path_join(&arena, draft, DRAFT_SCRATCH "/" DRAFT_GIT_LAYER "-work");
    LINUX_TRY(fstat(root, &status), "examine", "the repository");
    LINUX_TRY(mkdir(upper, status.st_mode & 07777), "create", "the repository's layer");
    LINUX_TRY(mkdir(work, 0700), "create", "the repository's layer");
    return mount_view(inner, root, upper, work, view);
}

// The skeleton's tmpfs also holds the run's /tmp and home, and a layer on it would keep those alive.
static SB_RESULT make_room_for_layers(bool apart)
{
    LINUX_TRY(mkdir(SKELETON_LAYERS, 0700), "create", "a middle layer");
    if (apart)
        LINUX_TRY(mount("tmpfs", SKELETON_LAYERS, "tmpfs", MS_NOSUID | MS_NODEV, "mode=700"), "mount",
                  "a tmpfs");
    return SB_OK;
}

sb_error overlay_view(const sb_site *site, const sb_view_plan *plan, bool lasting, os_handle *view,
                      os_handle *git_view)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir workspace = OS_NONE, git_root = OS_NONE;
    sb_texts layers = {0};
    SB_TRY(open_same(site->workspace_path, site->workspace_id, &workspace));
    if (*plan->git_root || plan->stand_ins.size || plan->hidden.count || plan->foreign_dirs.count)
        SB_TRY(make_room_for_layers(lasting));
    if (*plan->git_root) {
        SB_TRY(open_same(plan->git_root, plan->git_root_id, &git_root));
        SB_TRY(add_git_file(workspace));
        SB_PUSH(&arena, &layers, GIT_FILE_LAYER);
    }
    if (*plan->base)
        SB_PUSH(
            &arena, &layers,
            arena_format(&arena, SKELETON_DRAFTS "/%s/%s/" DRAFT_CONTENT, plan->workspace_id, plan->base));
    tree_graft(workspace, git_root);
    sb_error error = build_layers(&arena, workspace, plan, &layers);
    tree_graft(workspace, OS_NONE);
    SB_TRY(error);

    const char *draft = overlay_draft_path(&arena, plan);
    SB_TRY(pass_on_acl(workspace, path_join(&arena, draft, DRAFT_CONTENT)));
    *git_view = OS_NONE;
    if (git_root != OS_NONE)
        SB_TRY(mount_git_root(draft, layers, git_root, git_view));
    return mount_view(layers, workspace, path_join(&arena, draft, DRAFT_CONTENT),
                      path_join(&arena, draft, DRAFT_SCRATCH), view);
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
    if (overlay_can_write_to("."))
        return ".";
    return path_join(arena, overlay_draft_path(arena, plan), DRAFT_SCRATCH "/" DRAFT_CACHES);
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
