#include "common/os/linux/landlock.h"

#include "common/os/linux/native.h"

#include <linux/landlock.h>
#include <sys/syscall.h>

// Newer than the headers that we build with.
enum {
    FS_REFER = 1 << 13,
    FS_TRUNCATE = 1 << 14,
    FS_IOCTL_DEV = 1 << 15,
    FS_RESOLVE_UNIX = 1 << 16,
    NET_TCP = 3,
    SCOPE_SOCKETS = 1,
    SCOPE_SIGNALS = 2,
};

#define FS_FIRST_ABI ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)
#define FS_READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define FS_WRITE (LANDLOCK_ACCESS_FS_WRITE_FILE | FS_TRUNCATE)
#define FS_OF_FILES \
    (LANDLOCK_ACCESS_FS_READ_FILE | FS_WRITE | LANDLOCK_ACCESS_FS_EXECUTE | FS_IOCTL_DEV | FS_RESOLVE_UNIX)

static const uint64_t rights[] = {
    [LANDLOCK_READ] = FS_READ,
    [LANDLOCK_RUN] = FS_READ | LANDLOCK_ACCESS_FS_EXECUTE,
    [LANDLOCK_LIST] = LANDLOCK_ACCESS_FS_READ_DIR,
    [LANDLOCK_MANAGE] = FS_READ | FS_WRITE | FS_REFER | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                        LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                        LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SYM |
                        LANDLOCK_ACCESS_FS_MAKE_CHAR,
    [LANDLOCK_DEVICE] = FS_READ | FS_WRITE | FS_IOCTL_DEV,
    [LANDLOCK_PRUNE] = LANDLOCK_ACCESS_FS_REMOVE_DIR,
    // Sockets that a command makes itself need no right, and it gets none to any other.
    [LANDLOCK_ALL] = ~(uint64_t)FS_RESOLVE_UNIX,
};

long landlock_abi(void)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return SB_MAX(abi, 0);
}

sb_error landlock_begin(landlock_set *set, unsigned freedoms)
{
    long abi = landlock_abi();
    if (abi == 0)
        return error_remedy(error_new(SB_ISOLATION, "this kernel has no Landlock, or it is switched off"),
                            "Use Linux 5.15 or later, with `landlock` in its lsm= boot parameter.");
    struct {
        uint64_t files, network, scoped;
    } handled = {
        FS_FIRST_ABI | (abi >= 2 ? FS_REFER : 0) | (abi >= 3 ? FS_TRUNCATE : 0) |
            (abi >= 5 ? FS_IOCTL_DEV : 0) | (abi >= 9 ? FS_RESOLVE_UNIX : 0),
        abi >= 4 && !(freedoms & LANDLOCK_MAY_USE_TCP) ? NET_TCP : 0,
        abi >= 6 ? SCOPE_SOCKETS | (freedoms & LANDLOCK_MAY_SIGNAL_OUT ? 0 : SCOPE_SIGNALS) : 0,
    };
    *set =
        (landlock_set){syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0), abi, handled.files};
    LINUX_TRY(set->rules, "create", "Landlock rules");
    return SB_OK;
}

sb_error landlock_allow(const landlock_set *set, os_handle tree, bool is_directory, landlock_access access)
{
    struct landlock_path_beneath_attr rule = {
        rights[access] & set->handled & (is_directory ? ~(uint64_t)0 : FS_OF_FILES), tree};
    LINUX_TRY(syscall(SYS_landlock_add_rule, set->rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0), "add",
              "a Landlock rule");
    return SB_OK;
}

sb_error landlock_enforce(landlock_set *set)
{
    OS_SCOPED os_handle rules = os_take(&set->rules);
    LINUX_TRY(syscall(SYS_landlock_restrict_self, rules, 0), "enforce", "Landlock rules");
    return SB_OK;
}
