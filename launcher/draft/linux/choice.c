// Whether an overlay can be mounted on the workspace, as far as can be told without trying.
#include "common/os/linux/native.h"
#include "common/os/linux/spaces.h"
#include "common/os/volume.h"
#include "common/paths/path.h"
#include "launcher/draft/layer.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/xattr.h>

enum { MOUNT_POINT_FIELD = 4, PIECE = 16 * 1024 };

// Without user attributes an overlay mounts, but can neither remove a directory of the layer below nor rename
// a new one into it. A tmpfs has none before Linux 6.6.
static bool can_hold_upper_layer(os_dir drafts)
{
    static const long refused[] = {OVERLAYFS_SUPER_MAGIC, NFS_SUPER_MAGIC,  FUSE_SUPER_MAGIC,    V9FS_MAGIC,
                                   CIFS_SUPER_MAGIC,      SMB2_SUPER_MAGIC, ECRYPTFS_SUPER_MAGIC};
    struct statfs volume = {0};
    fstatfs(drafts, &volume);
    for (size_t i = 0; i < SB_COUNT(refused); i++)
        if (volume.f_type == refused[i])
            return false;
    return fgetxattr(drafts, "user.overlay.opaque", NULL, 0) >= 0 || errno != EOPNOTSUPP;
}

layer_facts layer_examine(os_dir drafts)
{
    return (layer_facts){.mounts = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC),
                         .no_overlay =
                             !can_hold_upper_layer(drafts) || spaces_check_use() || spaces_check_creation()};
}

// The list spells a space, tab, newline or backslash in octal.
static const char *mount_point(char *line)
{
    for (int field = 0; field < MOUNT_POINT_FIELD; field++)
        strsep(&line, " ");
    char *path = line ? strsep(&line, " ") : NULL, *out = path;
    if (!path)
        return "";
    for (const char *in = path; *in; out++) {
        bool spelled = *in == '\\' && strnlen(in, 4) == 4;
        *out = (char)(spelled ? strtol((char[]){in[1], in[2], in[3], 0}, NULL, 8) : *in);
        in += spelled ? 4 : 1;
    }
    *out = 0;
    return path;
}

static SB_RESULT find_submounts(layer_facts *facts, const sb_site *site, os_dir cache)
{
    SB_SCOPED_BUFFER list = {0};
    facts->readings++;
    facts->submounts = facts->mixed_clocks = facts->accepted = false;
    lseek(facts->mounts, 0, SEEK_SET);
    for (ssize_t got; (got = read(facts->mounts, buffer_reserve(&list, PIECE), PIECE)) > 0;)
        buffer_resize(&list, list.size + (size_t)got);
    for (char *rest = list.size ? (char *)list.data : NULL; rest;) {
        const char *below = path_below(site->workspace_path, mount_point(strsep(&rest, "\n")));
        OS_SCOPED os_dir mounted = OS_NONE;
        if (!below || !*below)
            continue;
        facts->submounts = true;
        facts->mixed_clocks |=
            os_open_mounted(site->workspace, below, &mounted) || !os_same_clock(mounted, cache);
        if (mounted != OS_NONE)
            SB_TRY(site_check_mount(site, mounted, below));
    }
    facts->accepted = true;
    return SB_OK;
}

sb_error layer_needs_copy(layer_facts *facts, const sb_site *site, os_dir cache, bool *needed)
{
    struct pollfd changed = {(int)facts->mounts, POLLPRI, 0};
    if (!facts->accepted || poll(&changed, 1, 0) > 0)
        SB_TRY(find_submounts(facts, site, cache));
    *needed = facts->no_overlay || facts->submounts;
    return SB_OK;
}
