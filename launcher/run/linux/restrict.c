#include "launcher/run/linux/restrict.h"

#include "common/os/linux/landlock.h"
#include "common/os/linux/native.h"
#include "common/os/linux/seccomp.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

long restrict_landlock_abi(void)
{
    long abi = landlock_abi();
    return abi >= LANDLOCK_ABI_WITH_RENAMES ? abi : 0;
}

// A cache outside the home stands in a directory of our own making, where its tool keeps locks and logs.
static SB_RESULT allow_cache(const landlock_set *set, const char *path)
{
    OS_SCOPED os_dir cache = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat root, above;
    if (cache == OS_NONE)
        return SB_OK;
    OS_SCOPED os_dir parent = openat(cache, "..", O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool ours = stat("/", &root) == 0 && fstat(parent, &above) == 0 && above.st_dev == root.st_dev &&
                above.st_ino != root.st_ino;
    return landlock_allow(set, ours ? parent : cache, true, LANDLOCK_ALL);
}

static SB_RESULT keep_to_view(const sb_site *site, const sb_view_plan *plan, const memory_draft *draft)
{
    const struct {
        const char *path;
        landlock_access access;
    } trees[] = {
        {"/", LANDLOCK_RUN},
        {"/dev", LANDLOCK_DEVICE},
        {"/proc", LANDLOCK_DEVICE},
        {"/tmp", LANDLOCK_ALL},
        {"/var/tmp", LANDLOCK_ALL},
        {"/dev/shm", LANDLOCK_ALL},
        {site->home, LANDLOCK_ALL},
        {site->workspace_path, LANDLOCK_ALL},
        {plan->git_root, LANDLOCK_ALL},
    };
    landlock_set set;
    SB_TRY(landlock_begin(&set, LANDLOCK_MAY_USE_TCP));
    for (size_t i = 0; i < SB_COUNT(trees); i++) {
        OS_SCOPED os_dir tree = open(trees[i].path, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (tree != OS_NONE)
            SB_TRY(landlock_allow(&set, tree, true, trees[i].access));
    }
    SB_EACH(path, plan->caches)
        SB_TRY(allow_cache(&set, *path));
    if (draft->memory != OS_NONE) { // no path leads to these, so they are init's alone
        SB_TRY(landlock_allow(&set, draft->memory, true, LANDLOCK_ALL));
        SB_TRY(landlock_allow(&set, draft->disk, true, LANDLOCK_ALL));
    }
    return landlock_enforce(&set);
}

// Inside a user namespace of its own, this counts only the run's processes, and init.
static SB_RESULT limit_processes(uint64_t processes)
{
    struct rlimit limit;
    LINUX_TRY(getrlimit(RLIMIT_NPROC, &limit), "limit", "processes");
    limit.rlim_cur = limit.rlim_max = SB_MIN(limit.rlim_max, processes + 1);
    LINUX_TRY(setrlimit(RLIMIT_NPROC, &limit), "limit", "processes");
    return SB_OK;
}

static SB_RESULT drop_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    // Only a process with capabilities may. Without new privileges, even root regains none by executing.
    if (prctl(PR_SET_SECUREBITS, SECBIT_NOROOT | SECBIT_NOROOT_LOCKED) < 0 && errno != EPERM)
        return linux_error("drop", "capabilities");
    LINUX_TRY(syscall(SYS_capset, &header, none), "drop", "capabilities");
    return SB_OK;
}

sb_error restrict_rights(uint64_t processes)
{
    SB_TRY(limit_processes(processes));
    SB_TRY(drop_capabilities());
    return seccomp_enforce(&seccomp_command);
}

sb_error restrict_to_view(const sb_site *site, const sb_view_plan *plan, const memory_draft *draft)
{
    SB_TRY(seccomp_forbid_new_privileges());
    if (restrict_landlock_abi())
        SB_TRY(keep_to_view(site, plan, draft));
    if (plan->inherits)
        SB_TRY(seccomp_enforce(&seccomp_inherited_view));
    return restrict_rights(plan->processes);
}
