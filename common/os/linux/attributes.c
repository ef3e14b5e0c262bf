#include "common/os/attributes.h"

#include "common/base/text.h"
#include "common/os/linux/native.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define ACCESS_ACL "system.posix_acl_access"
#define DEFAULT_ACL "system.posix_acl_default"
#define LABEL "security.selinux"

// With no name, reads the list of names. Nothing there gives no bytes.
static SB_RESULT read_attribute(sb_arena *arena, os_handle entry, const char *name, sb_bytes *value)
{
    *value = (sb_bytes){0};
    ssize_t size = name ? fgetxattr(entry, name, NULL, 0) : flistxattr(entry, NULL, 0);
    if (size == 0 || (size < 0 && (errno == ENODATA || errno == EOPNOTSUPP)))
        return SB_OK;
    LINUX_TRY(size, "read", "extended attributes");
    char *content = arena_alloc(arena, (size_t)size);
    size = name ? fgetxattr(entry, name, content, (size_t)size) : flistxattr(entry, content, (size_t)size);
    LINUX_TRY(size, "read", "extended attributes");
    *value = (sb_bytes){(uint8_t *)content, (size_t)size};
    return SB_OK;
}

static SB_RESULT read_names(sb_arena *arena, os_handle entry, sb_texts *names)
{
    sb_bytes list;
    SB_TRY(read_attribute(arena, entry, NULL, &list));
    for (size_t at = 0; at < list.size; at += strlen((const char *)list.data + at) + 1) {
        const char *name = (const char *)list.data + at;
        // The rest of this name space vouches for the old content, or grants it privileges.
        if (!text_starts_with(name, "security.") || text_equal(name, LABEL))
            SB_PUSH(arena, names, name);
    }
    return SB_OK;
}

static SB_RESULT write_attribute(os_handle entry, const char *name, sb_bytes value)
{
    if (fsetxattr(entry, name, value.data, value.size, 0) == 0)
        return SB_OK;
    // The security policy decides who may label, and some file systems take no labels.
    return text_equal(name, LABEL) ? SB_OK : linux_error("set the attribute", name);
}

// Only root gives files away, and only to a group of theirs may others give them.
static SB_RESULT set_owner(os_handle entry, uid_t user, gid_t group)
{
    if (fchown(entry, user, group) == 0 || (errno == EPERM && fchown(entry, (uid_t)-1, group) == 0))
        return SB_OK;
    return errno == EPERM || errno == EINVAL ? SB_OK : linux_error("set the group of", "a file");
}

sb_error os_read_legacy(sb_arena *arena, os_dir dir, os_legacy *legacy)
{
    struct stat status;
    LINUX_TRY(fstat(dir, &status), "examine", "a directory");
    *legacy = (os_legacy){.has_group = status.st_mode & S_ISGID, .group = status.st_gid};
    SB_TRY(read_attribute(arena, dir, DEFAULT_ACL, &legacy->acl));
    return read_attribute(arena, dir, LABEL, &legacy->label);
}

sb_error os_legacy_below(sb_arena *arena, const os_legacy *legacy, const os_legacy **below)
{
    (void)arena;
    *below = legacy;
    return SB_OK;
}

sb_error os_apply_legacy(const os_legacy *legacy, os_handle entry, os_kind kind)
{
    if (legacy->has_group)
        SB_TRY(set_owner(entry, (uid_t)-1, legacy->group));
    if (legacy->label.size)
        SB_TRY(write_attribute(entry, LABEL, legacy->label));
    if (legacy->acl.size && kind == OS_DIRECTORY)
        SB_TRY(write_attribute(entry, DEFAULT_ACL, legacy->acl));
    return legacy->acl.size ? write_attribute(entry, ACCESS_ACL, legacy->acl) : SB_OK;
}

sb_error os_copy_attributes(os_handle from, os_handle to)
{
    struct stat old, new;
    LINUX_TRY(fstat(from, &old), "examine", "a file");
    LINUX_TRY(fstat(to, &new), "examine", "a file");
    if (old.st_uid != new.st_uid || old.st_gid != new.st_gid)
        SB_TRY(set_owner(to, old.st_uid, old.st_gid));

    SB_SCOPED_ARENA arena = {0};
    sb_texts names = {0};
    SB_TRY(read_names(&arena, from, &names));
    // The ACL goes last: it sets the mode, and a read-only file takes no more attributes.
    for (int acl = 0; acl < 2; acl++) {
        SB_EACH(name, names) {
            sb_bytes value;
            if (text_equal(*name, ACCESS_ACL) != acl)
                continue;
            SB_TRY(read_attribute(&arena, from, *name, &value));
            SB_TRY(write_attribute(to, *name, value));
        }
    }
    return SB_OK;
}

sb_error os_clear_attributes(os_handle entry)
{
    SB_SCOPED_ARENA arena = {0};
    sb_texts names = {0};
    SB_TRY(read_names(&arena, entry, &names));
    SB_EACH(name, names)
        if (!text_equal(*name, LABEL))
            LINUX_TRY(fremovexattr(entry, *name), "remove the attribute", *name);
    return set_owner(entry, (uid_t)-1, getegid()); // which also drops file capabilities
}

sb_error os_make_private(os_dir dir)
{
    struct stat status;
    LINUX_TRY(fstat(dir, &status), "examine", "it");
    if (status.st_uid != geteuid() || status.st_mode & S_ISVTX)
        return error_new(SB_PERMISSION, "it belongs to another user, or is shared");
    if (status.st_mode & (077 | S_ISGID))
        LINUX_TRY(fchmod(dir, status.st_mode & 0700), "set the mode of", "it");
    return SB_OK;
}
