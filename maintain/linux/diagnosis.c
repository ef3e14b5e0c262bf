#include "maintain/diagnosis.h"

#include "common/base/text.h"
#include "common/os/confine.h"
#include "common/os/linux/landlock.h"
#include "common/os/linux/native.h"
#include "common/os/stream.h"

#include <string.h>
#include <sys/utsname.h>

#define OLDEST_KERNEL "5.15"

static bool setting_is(const char *path, const char *line)
{
    SB_SCOPED_BUFFER value = {0};
    return !os_slurp(path, SB_KIB, &value) && text_equal(buffer_text(&value), line);
}

static bool in_container(void)
{
    return access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0;
}

static const char *apparmor_remedy(sb_arena *arena, const char *components)
{
    return arena_format(
        arena,
        "AppArmor restricts user namespaces (kernel.apparmor_restrict_unprivileged_userns is 1). "
        "Put `abi <abi/4.0>, profile ycode-sandbox \"%s/{drafter,launcher}\" flags=(unconfined) { userns, }` "
        "in /etc/apparmor.d/ycode-sandbox, and run `sudo apparmor_parser -r` on that file.",
        components);
}

// A container sees its host's settings too. Docker refuses the namespace itself, whereas AppArmor lets it
// be created and then refuses its use.
static sb_diagnosis diagnose_refusal(sb_arena *arena, sb_error failure, const char *components)
{
    bool at_creation = text_equal(failure->path, "namespaces");
    bool restricted = setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n");
    if (at_creation && setting_is("/proc/sys/kernel/unprivileged_userns_clone", "0\n"))
        return (sb_diagnosis){"unprivileged-userns-clone",
                              "Only root may create user namespaces here. Run `sudo sysctl -w "
                              "kernel.unprivileged_userns_clone=1`, and keep that in /etc/sysctl.d."};
    if (in_container() && (at_creation || !restricted))
        return (sb_diagnosis){"container",
                              "This container's profile refuses user namespaces or mounts in them. Run on "
                              "the host, or give Docker --security-opt seccomp=unconfined --security-opt "
                              "apparmor=unconfined --security-opt systempaths=unconfined."};
    return restricted ? (sb_diagnosis){"apparmor", apparmor_remedy(arena, components)} : (sb_diagnosis){0};
}

static bool is_out_of_namespaces(sb_error failure)
{
    return failure->native == ENOSPC && text_equal(failure->path, "namespaces");
}

// EINVAL is how overlayfs turns down a file system.
static bool is_about_storage(sb_error failure)
{
    return failure->code == SB_STATE_ROOT || failure->code == SB_WORKSPACE || failure->code == SB_NO_SPACE ||
           failure->code == SB_UNSUPPORTED || failure->native == EINVAL;
}

sb_diagnosis diagnose(sb_arena *arena, sb_error failure, const char *components)
{
    struct utsname system;
    if (os_inside_sandbox())
        return (sb_diagnosis){"nested", "This is one of our sandboxes already. Run it from outside."};
    if (uname(&system) == 0 && strverscmp(system.release, OLDEST_KERNEL) < 0)
        return (sb_diagnosis){
            "old-kernel",
            arena_format(arena, "This is Linux %s. Upgrade to " OLDEST_KERNEL " or later.", system.release)};
    if (landlock_abi() == 0)
        return (sb_diagnosis){"no-landlock", "Landlock is missing or switched off. Add `landlock` to the "
                                             "kernel's lsm= boot parameter, or use a kernel that has it."};
    if (is_out_of_namespaces(failure))
        return (sb_diagnosis){"max-user-namespaces",
                              "The limit on namespaces is zero or used up. Run `sudo sysctl -w "
                              "user.max_user_namespaces=16384`, and keep that in /etc/sysctl.d. If it is "
                              "that high already, look at the others in /proc/sys/user."};
    if (is_about_storage(failure))
        return (sb_diagnosis){"file-system",
                              "The test works in TMPDIR, or else in /tmp. Set TMPDIR to a directory with "
                              "free space on a local file system such as ext4, XFS or btrfs."};
    bool refused = failure->native == EPERM || failure->native == EACCES;
    return refused && failure->code == SB_ISOLATION ? diagnose_refusal(arena, failure, components)
                                                    : (sb_diagnosis){0};
}
