#include "launcher/run/fence/linux/fence.h"

#include "common/base/text.h"
#include "common/git/home.h"
#include "common/os/file.h"
#include "common/os/linux/native.h"
#include "common/os/linux/seccomp.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "common/store/copies.h"
#include "launcher/run/fence/linux/broker.h"
#include "launcher/run/fence/linux/family.h"
#include "launcher/run/linux/notices.h"
#include "launcher/run/linux/restrict.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <sys/wait.h>

// How many processes the caller's other programs may start while the run lasts.
enum { OTHERS_MAY_START = 4096 };

sb_error fence_refused(const sb_fence *fence, sb_error cause)
{
    return error_wrap(fence->order->no_namespaces, SB_ISOLATION, "%s, and", cause->message);
}

static SB_RESULT check_system(void)
{
    SB_SCOPED_BUFFER scope = {0};
    char from = 0, to;
    if (landlock_abi() < LANDLOCK_ABI_WITH_RENAMES)
        return error_new(SB_ISOLATION, "doing without namespaces needs the Landlock of Linux 5.19 or later");
    if ((!os_slurp("/proc/sys/kernel/yama/ptrace_scope", SB_KIB, &scope) && *buffer_text(&scope) > '1') ||
        process_vm_readv(getpid(), &(struct iovec){&to, 1}, 1, &(struct iovec){&from, 1}, 1, 0) < 0)
        return error_new(SB_ISOLATION, "doing without namespaces needs leave to read a child's memory, which "
                                       "kernel.yama.ptrace_scope or a seccomp profile denies");
    return SB_OK;
}

static _Noreturn void keep_watch(pid_t init, const sigset_t *signals)
{
    close_range(0, ~0U, 0);
    while (sigwaitinfo(signals, NULL) != SIGTERM && waitpid(init, NULL, WNOHANG) == 0) {
    }
    family_end();
    _exit(0);
}

// A session and a name of their own keep the two alive when the host's processes are killed together.
static SB_RESULT leave_keeper(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    (void)signal(SIGCHLD, SIG_DFL);
    LINUX_TRY(setsid(), "start", "a session");
    LINUX_TRY(prctl(PR_SET_DUMPABLE, 0), "protect", "init");
    LINUX_TRY(prctl(PR_SET_PDEATHSIG, SIGTERM), "watch", "the launcher");
    prctl(PR_SET_NAME, "run-keeper");
    SB_TRY(family_found());
    pid_t init = fork();
    LINUX_TRY(init, "start", "init");
    if (init > 0)
        keep_watch(init, &signals);
    prctl(PR_SET_NAME, "run-init");
    return family_found();
}

sb_error fence_begin(const init_order *order, sb_fence *fence)
{
    *fence = (sb_fence){order};
    sb_error error = check_system();
    if (!error)
        error = leave_keeper();
    return error ? fence_refused(fence, error) : SB_OK;
}

// A sandbox that was built ahead and never used may have been here before.
static SB_RESULT furnish_home(const sb_fence *fence, const sb_view_plan *plan)
{
    sb_site *site = fence->order->site;
    OS_SCOPED os_dir home = OS_NONE;
    SB_TRY(error_unless(os_make_dir(AT_FDCWD, fence->temporary), SB_EXISTS));
    SB_TRY(error_unless(os_make_dir(AT_FDCWD, fence->home), SB_EXISTS));
    SB_TRY(os_open_root(fence->home, &home));
    SB_EACH(path, fence->rules.shown) {
        const char *inside = path_below(site->home, *path);
        for (const char *slash = inside; slash && (slash = strchr(slash, '/')); slash++)
            sb_ignore(os_make_dir(home, arena_copy(&site->arena, inside, (size_t)(slash - inside))));
        if (inside && *inside)
            sb_ignore(os_make_link(home, inside, *path));
    }
    return git_home_furnish(home, plan);
}

static SB_RESULT confine_init(const sb_fence *fence)
{
    const struct {
        const char *path;
        landlock_access access;
    } trees[] = {{"/", LANDLOCK_RUN}, {"/dev", LANDLOCK_DEVICE}, {fence->own, LANDLOCK_ALL}};
    landlock_set set;
    SB_TRY(landlock_begin(&set, LANDLOCK_MAY_USE_TCP));
    for (size_t i = 0; i < SB_COUNT(trees); i++)
        SB_TRY(fence_allow(&set, trees[i].path, trees[i].access));
    SB_TRY(seccomp_forbid_new_privileges());
    return landlock_enforce(&set);
}

sb_error fence_furnish(sb_fence *fence, const sb_view_plan *plan)
{
    const init_order *order = fence->order;
    sb_site *site = order->site;
    if (!*plan->copy)
        return order->no_namespaces;
    fence->own = path_parent(&site->arena, plan->copy);
    fence->home = path_join(&site->arena, fence->own, COPY_OWN_PREFIX "home");
    fence->temporary = path_join(&site->arena, fence->own, COPY_OWN_PREFIX "tmp");
    SB_TRY(fence_rules_begin(site, plan, order->bridge_clients, &fence->rules));
    SB_TRY(furnish_home(fence, plan));
    const char *writable[] = {plan->copy, fence->home, fence->temporary};
    for (size_t i = 0; i < SB_COUNT(writable); i++)
        SB_TRY(fence_allow(&fence->rules.set, writable[i], LANDLOCK_ALL));
    if (*plan->git_root)
        SB_TRY(
            fence_allow(&fence->rules.set, path_join(&site->arena, fence->own, COPY_GIT_ROOT), LANDLOCK_ALL));
    if (plan->pty)
        SB_TRY(landlock_allow(&fence->rules.set, order->streams[0], false, LANDLOCK_DEVICE));
    os_close(&site->workspace);
    os_close(&site->state);

    // The kernel counts all of the caller's processes, so its limit only stops a flood between two polls.
    struct sysinfo machine = {0};
    sysinfo(&machine);
    SB_TRY(confine_init(fence));
    return restrict_rights(plan->processes + machine.procs + OTHERS_MAY_START);
}

sb_error fence_check(sb_fence *fence, const sb_view_plan *plan)
{
    return fence_rules_check(fence->order->site, plan, &fence->rules);
}

// Each item of a list such as PATH.
static const char *moved(sb_arena *arena, const char *variable, const char *from, const char *to)
{
    SB_SCOPED_BUFFER result = {0};
    size_t size = strcspn(variable, "=");
    buffer_add(&result, variable, size);
    for (const char *rest = variable + size; *rest; rest += size) {
        buffer_add(&result, rest++, 1);
        const char *item = arena_copy(arena, rest, size = strcspn(rest, ":"));
        if (path_below(from, item))
            buffer_format(&result, "%s%s", to, item + strlen(from));
        else
            buffer_add_text(&result, item);
    }
    return arena_text(arena, buffer_text(&result));
}

// Without it, the tool starts an empty cache in the private home.
static bool names_missing_cache(const sb_fence *fence, const sb_view_plan *plan, const char *variable)
{
    SB_SCOPED_ARENA arena = {0};
    size_t size = strcspn(variable, "=");
    const char *name = arena_copy(&arena, variable, size);
    if (!variable[size] || variable[size + 1] != '/' ||
        (!strcasestr(name, "cache") && !text_equal(name, "PNPM_HOME")))
        return false;
    SB_EACH(cache, plan->caches)
        if (path_below(variable + size + 1, *cache) && !texts_include(fence->rules.shown, *cache))
            return true;
    return false;
}

void fence_aim(const sb_fence *fence, sb_view_plan *plan)
{
    sb_site *site = fence->order->site;
    sb_arena *arena = &site->arena;
    sb_texts environment = {0};
    const char *inside = path_below(site->workspace_path, plan->directory);
    plan->directory = path_join(arena, plan->copy, inside ? inside : "");
    SB_EACH(variable, plan->environment)
        if (!text_starts_with(*variable, "HOME=") && !text_starts_with(*variable, "TMPDIR=") &&
            !names_missing_cache(fence, plan, *variable))
            SB_PUSH(arena, &environment, moved(arena, *variable, site->workspace_path, plan->copy));
    SB_PUSH(arena, &environment, arena_format(arena, "HOME=%s", fence->home));
    SB_PUSH(arena, &environment, arena_format(arena, "TMPDIR=%s", fence->temporary));
    SB_PUSH(arena, &environment, NULL);
    environment.count--;
    plan->environment = environment;
}

sb_error fence_place_for_bridge(const sb_fence *fence, const char **place)
{
    os_dir own;
    SB_TRY(os_open_root(fence->own, &own));
    *place = path_join(&fence->order->site->arena, caller_path_to(own, (char[32]){0}), BROKER_BRIDGE);
    return SB_OK;
}

// It runs on init's memory, and so makes no error of ours.
os_handle fence_enter(const sb_fence *fence)
{
    const landlock_set *set = &fence->rules.set;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || syscall(SYS_landlock_restrict_self, set->rules, 0) < 0)
        return OS_NONE;
    return notices_begin(set->abi >= LANDLOCK_ABI_WITH_SIGNALS ? &seccomp_fence : &seccomp_fence_and_signals);
}
