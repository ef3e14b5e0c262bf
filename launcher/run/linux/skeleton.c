#include "launcher/run/linux/skeleton.h"

#include "common/os/linux/native.h"
#include "launcher/linux/system_trees.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

// Something that is sure to exist and that we no longer need, so that nothing is created on the host.
#define BASE "/proc"
#define IN_ROOT(path) SKELETON_ROOT path

enum { INERT = MS_NOSUID | MS_NODEV | MS_NOEXEC };

static const struct {
    const char *path;
    mode_t mode;
} directories[] = {
    {SKELETON_DRAFTS, 0700},      {SKELETON_ROOT, 0755},    {IN_ROOT("/proc"), 0755},
    {IN_ROOT("/sys"), 0755},      {IN_ROOT("/dev"), 0755},  {IN_ROOT("/dev/pts"), 0755},
    {IN_ROOT("/run"), 0755},      {IN_ROOT("/var"), 0755},  {IN_ROOT("/dev/shm"), 01777},
    {IN_ROOT("/var/tmp"), 01777}, {IN_ROOT("/tmp"), 01777},
};

static const char *const devices[] = {HARMLESS_DEVICES};
static const char *const links[][2] = {
    {IN_ROOT("/dev/fd"), "/proc/self/fd"},       {IN_ROOT("/dev/stdin"), "/proc/self/fd/0"},
    {IN_ROOT("/dev/stdout"), "/proc/self/fd/1"}, {IN_ROOT("/dev/stderr"), "/proc/self/fd/2"},
    {IN_ROOT("/dev/ptmx"), "pts/ptmx"},
};

static SB_RESULT mount_base(const char *drafts)
{
    OS_SCOPED os_handle writable = OS_NONE;
    SB_TRY(linux_opened(open_tree(AT_FDCWD, drafts, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC), drafts, &writable));
    struct mount_attr sealed = {.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID, .propagation = MS_PRIVATE};
    LINUX_TRY(mount_setattr(AT_FDCWD, "/", AT_RECURSIVE, &sealed, sizeof sealed), "protect",
              "the host's files");
    LINUX_TRY(mount("tmpfs", BASE, "tmpfs", MS_NOSUID | MS_NODEV, "mode=700"), "mount", "a tmpfs");
    LINUX_TRY(chdir(BASE), "enter", BASE);
    for (size_t i = 0; i < SB_COUNT(directories); i++)
        LINUX_TRY(mkdir(directories[i].path, directories[i].mode), "create", directories[i].path);
    LINUX_TRY(move_mount(writable, "", AT_FDCWD, SKELETON_DRAFTS, MOVE_MOUNT_F_EMPTY_PATH), "mount", drafts);
    LINUX_TRY(mount(SKELETON_ROOT, SKELETON_ROOT, NULL, MS_BIND, NULL), "mount", "the root");
    return SB_OK;
}

static SB_RESULT bind(const char *path, bool is_directory)
{
    char inside[64];
    (void)snprintf(inside, sizeof inside, IN_ROOT("%s"), path);
    LINUX_TRY(is_directory ? mkdir(inside, 0755) : mknod(inside, S_IFREG, 0), "create", inside);
    LINUX_TRY(mount(path, inside, NULL, MS_BIND | MS_REC, NULL), "mount", path);
    return SB_OK;
}

static SB_RESULT add_system_tree(const char *path)
{
    char inside[64], target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target - 1);
    if (size < 0 && errno == ENOENT)
        return SB_OK;
    (void)snprintf(inside, sizeof inside, IN_ROOT("%s"), path);
    if (strcmp(path, NIX_STORE) == 0)
        LINUX_TRY(mkdir(IN_ROOT("/nix"), 0755), "create", "/nix");
    if (size < 0)
        return bind(path, true);
    target[size] = 0;
    LINUX_TRY(symlink(target, inside), "create", inside);
    return SB_OK;
}

static SB_RESULT mount_kernel_trees(void)
{
    // Root needs no capability to write the kernel's settings in /proc.
    LINUX_TRY(mount("proc", IN_ROOT("/proc"), "proc", INERT | (getuid() == 0 ? MS_RDONLY : 0), NULL), "mount",
              "/proc");
    LINUX_TRY(mount("devpts", IN_ROOT("/dev/pts"), "devpts", MS_NOSUID | MS_NOEXEC, "ptmxmode=666,mode=620"),
              "mount", "/dev/pts");
    // Refused where the host's own is partly covered, as in containers; programs there do without.
    if (mount("sysfs", IN_ROOT("/sys"), "sysfs", INERT | MS_RDONLY, NULL) < 0 && errno != EPERM)
        return linux_error("mount", "/sys");
    return SB_OK;
}

sb_error skeleton_build(const char *drafts)
{
    SB_TRY(mount_base(drafts));
    SB_TRY(mount_kernel_trees());
    for (size_t i = 0; i < SB_COUNT(system_trees); i++)
        SB_TRY(add_system_tree(system_trees[i]));
    for (size_t i = 0; i < SB_COUNT(devices); i++)
        SB_TRY(bind(devices[i], false));
    for (size_t i = 0; i < SB_COUNT(links); i++)
        LINUX_TRY(symlink(links[i][1], links[i][0]), "create", links[i][0]);
    LINUX_TRY(mknod(IN_ROOT(LINUX_SANDBOX_MARK), S_IFREG, 0), "create", LINUX_SANDBOX_MARK);
    return SB_OK;
}

sb_error skeleton_enter(void)
{
    LINUX_TRY(chdir(SKELETON_ROOT), "enter", "the new root");
    LINUX_TRY(syscall(SYS_pivot_root, ".", "."), "switch to", "the new root");
    LINUX_TRY(umount2(".", MNT_DETACH), "detach", "the host's files");
    LINUX_TRY(chdir("/"), "enter", "the new root");
    return SB_OK;
}
