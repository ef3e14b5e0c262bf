// The one list of errors. An sb_error is NULL, or a failure that lives until errors_release().
#pragma once

#include "common/base/memory.h"

// Constant, public name, exit code outside `ysb run`, and the remedy unless the failure has its own.
#define SB_ERRORS(E)                                                                                   \
    E(SB_IO, "io", 1, "Check the disk and try again.")                                                 \
    E(SB_NOT_FOUND, "not-found", 1, "Check the name.")                                                 \
    E(SB_EXISTS, "exists", 1, "Move it away and try again.")                                           \
    E(SB_PERMISSION, "permission", 1, "Check its owner and permissions.")                              \
    E(SB_NO_SPACE, "no-space", 1, "Free some disk space and try again.")                               \
    E(SB_BUSY, "busy", 1, "Try again when the other program has finished.")                            \
    E(SB_CROSS_DEVICE, "cross-device", 1, "Unmount what is in the way, or leave that path out.")       \
    E(SB_UNSUPPORTED, "unsupported", 1, "Use a local file system such as ext4, XFS or btrfs.")         \
    E(SB_USAGE, "usage", 2, "Add --help to see the usage.")                                            \
    E(SB_BAD_FRAME, "malformed-frame", 1, "Use a host and roles from the same installation.")          \
    E(SB_FRAME_TOO_LARGE, "oversized-frame", 1, "Send less in one request.")                           \
    E(SB_FRAME_TRUNCATED, "truncated-frame", 1, "The sender stopped half way. Try again.")             \
    E(SB_CLOSED, "channel-closed", 1, "Try again.")                                                    \
    E(SB_ROLE_DIED, "role-died", 1, "Run `ysb maintain recover`, then check `ysb log`.")               \
    E(SB_COMPONENT, "component", 1, "Install YCode Sandbox again.")                                    \
    E(SB_ISOLATION, "isolation", 1, "Use Linux 5.15 or later, with user namespaces and Landlock.")     \
    E(SB_STALE_VIEW, "stale-view", 1, "Run the command again.")                                        \
    E(SB_STATE_ROOT, "state-root", 1, "Give --state-root a directory of yours outside the workspace.") \
    E(SB_WORKSPACE, "workspace", 1, "Change to the project's directory, or give --workspace.")         \
    E(SB_POLICY, "policy", 1, "Correct the policy file.")                                              \
    E(SB_LIMIT, "limit", 1, "Raise the limit in the policy, or make the command write less.")          \
    E(SB_NO_DRAFT, "no-draft", 1, "`ysb drafts` lists the open drafts.")                               \
    E(SB_SEVERAL_DRAFTS, "several-drafts", 1, "Name one; `ysb drafts` lists them.")                    \
    E(SB_NO_TRANSACTION, "no-transaction", 1, "`ysb log` lists the transactions.")                     \
    E(SB_EXPIRED, "expired", 1, "Raise the policy's `history` settings to keep undo copies longer.")   \
    E(SB_DAMAGED, "damaged", 1, "Restore the state root from a backup, or use a new one.")             \
    E(SB_NEWER_FORMAT, "newer-format", 1, "Upgrade YCode Sandbox.")                                    \
    E(SB_NO_FILE, "ENOENT", 1, "Check the name.")                                                      \
    E(SB_IS_DIRECTORY, "EISDIR", 1, "Name a file, or list the directory.")                             \
    E(SB_NOT_DIRECTORY, "ENOTDIR", 1, "Check the path.")                                               \
    E(SB_UNREADABLE, "EACCES", 1, "Check its owner and permissions.")                                  \
    E(SB_BEING_WRITTEN, "EBUSY", 1, "Try again when the other program has finished.")                  \
    E(SB_TIMED_OUT, "ETIMEDOUT", 1, "Try again, or raise that limit in the policy.")                   \
    E(SB_NO_SNAPSHOT, "no-snapshot", 1, "Open the file again.")                                        \
    E(SB_NO_BRIDGE, "no-bridge", 1, "Start the run with --bridge workspace-read.")                     \
    E(SB_REVOKED, "revoked", 1, "Start a new run.")                                                    \
    E(SB_CONFLICT, "conflict", 3, "Discard the draft and run the command again.")                      \
    E(SB_HELD, "held", 3, "Review them with `ysb diff`, then commit with --allow-held.")               \
    E(SB_HIDDEN, "hidden", 3, "Discard the draft, or exempt them with filesystem.allowRead.")          \
    E(SB_DENIED, "denied", 3, "Discard the draft; the policy's filesystem.denyWrite forbids it.")      \
    E(SB_STALE_APPROVAL, "stale-approval", 3, "Review the draft again.")                               \
    E(SB_WORKSPACE_REPLACED, "workspace-replaced", 3, "Use the original directory, wherever it is.")   \
    E(SB_RECOVERY_REQUIRED, "recovery-required", 4, "Run `ysb maintain recover`.")

#define SB_ERROR_CONSTANT(constant, name, exit_code, remedy) constant,
typedef enum { SB_ERRORS(SB_ERROR_CONSTANT) } sb_code;

// In the order of sb_code, then NULL.
extern const char *const error_names[];

typedef struct {
    sb_code code;
    const char *message;
    const char *remedy;
    const char *operation; // these three come from the system call that failed, if one did
    const char *path;
    int64_t native;
    sb_texts paths; // the workspace paths that it is about
} sb_failure;

typedef sb_failure *sb_error;

// The return type of every function that can fail.
#define SB_RESULT SB_MUST_USE sb_error
#define SB_OK ((sb_error)NULL)

#define SB_TRY(call)              \
    do {                          \
        sb_error failed = (call); \
        if (failed)               \
            return failed;        \
    } while (0)

// For work whose failure changes no outcome, such as saving a cache.
static inline void sb_ignore(sb_error error)
{
    (void)error;
}

static inline bool error_is(sb_error error, sb_code code)
{
    return error && error->code == code;
}

static inline SB_RESULT error_unless(sb_error error, sb_code harmless)
{
    return error_is(error, harmless) ? SB_OK : error;
}

// All of these may be called from any thread, and copy the text that they are given.
SB_RESULT error_new(sb_code code, const char *format, ...)
    __attribute__((format(__printf__, 2, 3), returns_nonnull));
SB_RESULT error_native(sb_code code, const char *operation, const char *path, int64_t native,
                       const char *reason) __attribute__((returns_nonnull));
// Gives a failure another code, and puts the words in front of its message. Passes SB_OK through.
SB_RESULT error_wrap(sb_error cause, sb_code code, const char *format, ...)
    __attribute__((format(__printf__, 3, 4)));
SB_RESULT error_remedy(sb_error error, const char *format, ...) __attribute__((format(__printf__, 2, 3)));
SB_RESULT error_about(sb_error error, sb_texts paths);

int error_exit_code(sb_code code);
void errors_release(void);
