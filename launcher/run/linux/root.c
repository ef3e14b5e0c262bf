#include "launcher/run/linux/root.h"

#include "common/base/text.h"
#include "common/git/home.h"
#include "common/os/linux/landlock.h"
#include "common/os/linux/native.h"
#include "common/paths/path.h"
#include "common/store/copies.h"
#include "launcher/linux/system_trees.h"
#include "launcher/run/linux/credentials.h"
#include "launcher/run/linux/exposure.h"
#include "launcher/run/linux/kept_view.h"
#include "launcher/run/linux/linked_programs.h"
#include "launcher/run/linux/overlay.h"
#include "launcher/run/linux/patchwork.h"
#include "launcher/run/linux/skeleton.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

// In the order in which they apply to one path.
typedef enum { PLACE_MASK, PLACE_TREE, PLACE_LINK, PLACE_VIEW } placement_kind;

// Placements are made inside the new root, where no link can lead a mount astray.
struct placement {
    const char *path;
    placement_kind kind;
    os_handle tree;     // a detached mount
    const char *target; // of a link
};

static void place(sb_root *root, struct placement placement)
{
    SB_PUSH(&root->site->arena, &root->placements, placement);
}

static void mask(sb_root *root, const char *path)
{
    if (!text_equal(path, "/"))
        place(root, (struct placement){.path = path, .kind = PLACE_MASK, .tree = OS_NONE});
}

static SB_RESULT cover_sockets(sb_root *root, const char *directory, os_handle *tree)
{
    sb_error error = overlay_read_only(directory, tree);
    if (!error || !patchwork_is_needed(directory))
        return error;
    SB_PUSH(&root->site->arena, &root->patched, directory);
    return patchwork_make(directory, tree);
}

// A read-only bind mount still lets a command connect to the sockets under it. Landlock forbids
// that from ABI 9; before, an overlay does. With a `store` for the writes, the tree is writable.
static SB_RESULT expose(sb_root *root, const char *path, const char *store)
{
    sb_exposure found;
    SB_TRY(exposure_of_path(root->site, path, &found));
    const char *real = found.real;
    if (!real)
        return SB_OK;
    os_handle tree;
    if (store)
        SB_TRY(overlay_throwaway(store, real, &tree));
    else if (found.is_directory && landlock_abi() < LANDLOCK_ABI_WITH_SOCKETS)
        SB_TRY(cover_sockets(root, real, &tree));
    else
        SB_TRY(linux_opened(open_tree(AT_FDCWD, real, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE),
                            real, &tree));
    place(root, (struct placement){.path = real, .kind = PLACE_TREE, .tree = tree});
    if (!text_equal(real, path))
        place(root, (struct placement){.path = path, .kind = PLACE_LINK, .tree = OS_NONE, .target = real});
    return SB_OK;
}

static SB_RESULT expose_device(sb_root *root, const char *path)
{
    sb_exposure found;
    os_handle tree;
    SB_TRY(exposure_of_device(path, &found));
    if (!found.real)
        return SB_OK;
    SB_TRY(linux_opened(open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC), path, &tree));
    place(root, (struct placement){.path = path, .kind = PLACE_TREE, .tree = tree});
    return SB_OK;
}

sb_error root_begin(sb_site *site, sb_root *root)
{
    *root = (sb_root){.site = site};
    SB_TRY(skeleton_build(path_join(&site->arena, site->state_path, AREA_DRAFTS)));
    sb_ignore(expose(root, OPTIONAL_TREE, NULL)); // a run that lacks it is no less safe
    mask(root, site->state_path);
    mask(root, site_resolve(&site->arena, site->home));
    sb_texts credentials = {0};
    SB_TRY(credentials_find(&site->arena, &credentials));
    SB_EACH(path, credentials)
        mask(root, *path);
    return SB_OK;
}

sb_error root_add_tree(sb_root *root, const char *from, const char *path)
{
    os_handle tree;
    SB_TRY(linux_opened(open_tree(AT_FDCWD, from, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC), from, &tree));
    place(root, (struct placement){.path = path, .kind = PLACE_TREE, .tree = tree});
    return SB_OK;
}

static SB_RESULT make_parents(sb_arena *arena, const char *path)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        if (mkdir(arena_copy(arena, path, (size_t)(slash - path)), 0755) < 0 && errno != EEXIST)
            return linux_error("create the parents of", path);
    return SB_OK;
}

static SB_RESULT cover(const char *path, dev_t private_device)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == EACCES ? SB_OK : linux_error("hide", path);
    if (status.st_dev == private_device)
        return SB_OK;
    if (S_ISDIR(status.st_mode))
        LINUX_TRY(mount("tmpfs", path, "tmpfs", MS_NOSUID | MS_NODEV, "mode=700"), "hide", path);
    else
        LINUX_TRY(mount(LINUX_SANDBOX_MARK, path, NULL, MS_BIND, NULL), "hide", path);
    return SB_OK;
}

static SB_RESULT attach(sb_arena *arena, struct placement *placement)
{
    OS_SCOPED os_handle tree = os_take(&placement->tree);
    const char *path = placement->path;
    struct stat status;
    SB_TRY(make_parents(arena, path));
    if (placement->kind == PLACE_LINK)
        return symlink(placement->target, path) < 0 && errno != EEXIST ? linux_error("link", path) : SB_OK;
    LINUX_TRY(fstat(tree, &status), "examine", path);
    if ((S_ISDIR(status.st_mode) ? mkdir(path, 0755) : mknod(path, S_IFREG, 0)) < 0 && errno != EEXIST)
        return linux_error("create", path);
    LINUX_TRY(move_mount(tree, "", AT_FDCWD, path, MOVE_MOUNT_F_EMPTY_PATH), "mount", path);
    return SB_OK;
}

static int outermost_first(const void *a, const void *b)
{
    const struct placement *one = a, *other = b;
    int order = path_compare(one->path, other->path);
    return order ? order : (int)one->kind - (int)other->kind;
}

static SB_RESULT furnish_home(sb_arena *arena, const char *path, const sb_view_plan *plan)
{
    OS_SCOPED os_dir home = OS_NONE;
    SB_TRY(make_parents(arena, path_join(arena, path, ".gitconfig")));
    if (!*plan->git_config)
        return SB_OK;
    SB_TRY(os_open_root(path, &home));
    return git_home_furnish(home, plan);
}

// The drafter has made the whole view. Init made the host's files read-only, and so may take that back.
static SB_RESULT mount_copy(const char *path, os_handle *view)
{
    struct mount_attr writable = {.attr_set = MOUNT_ATTR_NODEV, .attr_clr = MOUNT_ATTR_RDONLY};
    SB_TRY(linux_opened(open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC), path, view));
    LINUX_TRY(mount_setattr(*view, "", AT_EMPTY_PATH, &writable, sizeof writable), "mount", path);
    return SB_OK;
}

// The copy's `.git` file expects it beside the view.
static SB_RESULT mount_copied_git_root(sb_root *root, const sb_view_plan *plan, os_handle *view)
{
    sb_arena *arena = &root->site->arena;
    const char *beside = path_join(arena, path_parent(arena, root->site->workspace_path), COPY_GIT_ROOT);
    place(root,
          (struct placement){.path = beside, .kind = PLACE_LINK, .tree = OS_NONE, .target = plan->git_root});
    return mount_copy(path_join(arena, path_parent(arena, plan->copy), COPY_GIT_ROOT), view);
}

// `lasting` is a second handle on an overlay that could serve another run.
static SB_RESULT place_view(sb_root *root, const sb_view_plan *plan, os_handle *lasting)
{
    os_handle view, git_view = OS_NONE;
    SB_TRY(kept_view_take(plan, &view));
    SB_TRY(memory_draft_begin(plan, &root->draft));
    bool may_last = !plan->argv.count && !*plan->copy && !*plan->git_root && root->draft.memory == OS_NONE;
    if (*plan->copy)
        SB_TRY(mount_copy(plan->copy, &view));
    else if (view == OS_NONE)
        SB_TRY(overlay_view(root->site, plan, may_last, &view, &git_view));
    if (*plan->copy && *plan->git_root)
        SB_TRY(mount_copied_git_root(root, plan, &git_view));
    if (git_view != OS_NONE)
        place(root, (struct placement){.path = plan->git_root, .kind = PLACE_VIEW, .tree = git_view});
    place(root, (struct placement){.path = root->site->workspace_path, .kind = PLACE_VIEW, .tree = view});
    *lasting = may_last ? fcntl(view, F_DUPFD_CLOEXEC, 0) : OS_NONE;
    return SB_OK;
}

sb_error root_enter(sb_root *root, const sb_view_plan *plan)
{
    sb_site *site = root->site;
    SB_EACH(path, plan->host_exposed)
        SB_TRY(expose(root, *path, NULL));
    SB_EACH(path, plan->devices)
        SB_TRY(expose_device(root, *path));
    // Nobody asked for these by name, and a run that lacks one is no less safe.
    SB_EACH(path, plan->toolchains)
        sb_ignore(expose(root, *path, NULL));
    root->linked = linked_programs_find(&site->arena, site, plan);
    SB_EACH(path, root->linked)
        sb_ignore(expose(root, *path, NULL));
    SB_EACH(path, plan->caches)
        sb_ignore(expose(root, *path, overlay_throwaway_store(&site->arena, plan)));
    sb_texts hidden = plan->host_hidden;
    credentials_find_beside(&site->arena, plan->toolchains, &hidden);
    credentials_find_beside(&site->arena, root->linked, &hidden);
    SB_EACH(path, hidden)
        mask(root, site_resolve(&site->arena, *path));
    OS_SCOPED os_handle lasting = OS_NONE;
    SB_TRY(place_view(root, plan, &lasting));
    os_close(&site->workspace);
    os_close(&site->state);

    struct stat private;
    SB_TRY(skeleton_enter());
    LINUX_TRY(stat("/", &private), "examine", "/");
    root->private_device = private.st_dev;
    qsort(root->placements.items, root->placements.count, sizeof(struct placement), outermost_first);
    SB_EACH(each, root->placements)
        SB_TRY(each->kind == PLACE_MASK ? cover(each->path, private.st_dev) : attach(&site->arena, each));
    root->left_view = lasting != OS_NONE && kept_view_leave(plan, lasting);
    // A home that does not exist outside either, below a read-only directory, is no reason to refuse.
    sb_ignore(furnish_home(&site->arena, site->home, plan));
    return SB_OK;
}

struct cover {
    dev_t device;
    ino_t inode;
};

void root_remember_masks(sb_root *root)
{
    struct stat status;
    SB_EACH(each, root->placements)
        if (each->kind == PLACE_MASK && stat(each->path, &status) == 0)
            SB_PUSH(&root->site->arena, &root->covers, (struct cover){status.st_dev, status.st_ino});
}

static bool is_covered(const sb_root *root, const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == EACCES;
    SB_EACH(cover, root->covers)
        if (cover->device == status.st_dev && cover->inode == status.st_ino)
            return true;
    return status.st_dev == root->private_device;
}

sb_error root_check_masks(sb_root *root, const sb_view_plan *plan)
{
    sb_arena *arena = &root->site->arena;
    sb_texts paths = {0};
    SB_EACH(each, root->placements)
        if (each->kind == PLACE_MASK)
            SB_PUSH(arena, &paths, each->path);
    SB_TRY(error_wrap(credentials_find(arena, &paths), SB_STALE_VIEW, "the view cannot be checked"));
    credentials_find_beside(arena, plan->toolchains, &paths);
    credentials_find_beside(arena, root->linked, &paths);
    SB_EACH(path, paths)
        if (!is_covered(root, *path))
            return error_new(SB_STALE_VIEW, "%s has changed since the view was built", *path);
    struct stat status;
    // A patchwork has the names as they were when it was made. Those in /opt or a toolchain seldom change.
    SB_EACH(path, plan->host_exposed)
        if (root->patched.count && texts_include(root->patched, site_resolve(arena, *path)))
            return error_new(SB_STALE_VIEW, "%s may have changed since the view was built", *path);
    SB_EACH(path, root->linked)
        if (stat(*path, &status) == 0 && !status.st_nlink)
            return error_new(SB_STALE_VIEW, "%s was replaced since the view was built", *path);
    return SB_OK;
}
