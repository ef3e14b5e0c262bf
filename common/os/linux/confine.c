#include "common/os/confine.h"

#include "common/os/linux/fence_mark.h"
#include "common/os/linux/landlock.h"
#include "common/os/linux/native.h"
#include "common/os/linux/seccomp.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static const struct sock_fprog *const filters[] = {
    [OS_ROLE_DRAFTER] = &seccomp_drafter,   [OS_ROLE_LAUNCHER] = &seccomp_launcher,
    [OS_ROLE_FSREADER] = &seccomp_fsreader, [OS_ROLE_FSWRITER] = &seccomp_fswriter,
    [OS_ROLE_JOURNALD] = &seccomp_journald, [OS_ROLE_EGRESS] = &seccomp_egress,
};

uint32_t os_prepare_role(int streams)
{
    // A run goes on while its host is suspended, and so must those that watch it.
    // SIGIO announces a writer that waits for a lease; SIGXFSZ must become an error that we can undo.
    static const int ignored[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE,
                                  SIGIO,  SIGXFSZ, SIGTTIN, SIGTSTP};
    for (size_t i = 0; i < SB_COUNT(ignored); i++)
        (void)signal(ignored[i], SIG_IGN);
    close_range((unsigned)streams, ~0U, 0);
    // No file of ours may take a stream's number: a stray write would damage it.
    for (int number = 0; number < streams; number++)
        if (fcntl(number, F_GETFD) < 0 && open("/dev/null", O_RDWR) != number)
            abort();
    mallopt(M_ARENA_MAX, 2); // threads here wait for the disk, and each heap costs resident memory
    return umask(077);
}

sb_error seccomp_forbid_new_privileges(void)
{
    LINUX_TRY(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up", "new privileges");
    return SB_OK;
}

sb_error seccomp_enforce(const struct sock_fprog *filter)
{
    LINUX_TRY(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, filter), "install", "a seccomp filter");
    return SB_OK;
}

static landlock_access access_of(const os_grant *grant)
{
    return grant->prune_only ? LANDLOCK_PRUNE : grant->writable ? LANDLOCK_MANAGE : LANDLOCK_READ;
}

static SB_RESULT keep_to_trees(os_role role, const os_grant *grants, size_t count)
{
    landlock_set set;
    // The launcher has to be able to kill its init. Its filter lets it signal only through that handle.
    SB_TRY(landlock_begin(&set, role == OS_ROLE_LAUNCHER ? LANDLOCK_MAY_SIGNAL_OUT
                                : role == OS_ROLE_EGRESS ? LANDLOCK_MAY_USE_TCP
                                                         : 0));
    if (role == OS_ROLE_FSWRITER && set.abi < LANDLOCK_ABI_WITH_RENAMES) {
        os_close(&set.rules);
        return SB_OK;
    }
    for (size_t i = 0; i < count; i++)
        if (grants[i].dir != OS_NONE)
            SB_TRY(landlock_allow(&set, grants[i].dir, true, access_of(&grants[i])));
    return landlock_enforce(&set);
}

sb_error os_confine(os_role role, const os_grant *grants, size_t count)
{
    sb_error error = seccomp_forbid_new_privileges();
    if (!error)
        error = keep_to_trees(role, grants, count);
    if (!error)
        error = seccomp_enforce(filters[role]);
    return error_wrap(error, SB_ISOLATION, "a role cannot confine itself");
}

bool os_inside_sandbox(void)
{
    return access(LINUX_SANDBOX_MARK, F_OK) == 0 || (prctl(FENCE_QUESTION) < 0 && errno == FENCE_ANSWER);
}
