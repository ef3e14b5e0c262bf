#include "launcher/run/linux/usage.h"

#include "common/base/text.h"
#include "common/os/dir.h"
#include "common/os/stream.h"
#include "common/paths/policy.h"
#include "launcher/run/fence/linux/family.h"

#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

typedef struct {
    uint64_t threads;
    uint64_t bytes;
    uint64_t mapped; // shared memory that a process has mapped
    uint64_t held;   // shared memory that lasts even if none has: memfds and System V segments
    SB_LIST(uint64_t) memfds;
} sb_usage;

static uint64_t number_after(const sb_buffer *text, const char *label)
{
    const char *at = strstr(buffer_text(text), label);
    return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

static void add_memfd(sb_arena *arena, const struct stat *status, sb_usage *usage)
{
    SB_EACH(known, usage->memfds)
        if (*known == status->st_ino)
            return;
    SB_PUSH(arena, &usage->memfds, status->st_ino);
    usage->held += (uint64_t)status->st_blocks * 512;
}

static void add_memfds(sb_arena *arena, const char *id, sb_usage *usage)
{
    SB_SCOPED_ARENA scratch = {0};
    OS_SCOPED os_dir descriptors = OS_NONE;
    os_entries entries;
    if (os_open_root(arena_format(&scratch, "/proc/%s/fd", id), &descriptors) ||
        os_list(&scratch, descriptors, &entries))
        return;
    SB_EACH(entry, entries) {
        const char *target;
        struct stat status;
        if (!os_read_link(&scratch, descriptors, entry->name, &target) &&
            text_starts_with(target, "/memfd:") && fstatat(descriptors, entry->name, &status, 0) == 0 &&
            status.st_blocks)
            add_memfd(arena, &status, usage);
    }
}

static uint64_t segment_bytes(void)
{
    struct shm_info segments = {0};
    shmctl(0, SHM_INFO, (struct shmid_ds *)&segments);
    return (segments.shm_rss + segments.shm_swp) * (uint64_t)getpagesize();
}

// Shared pages count once for each process in the quick figure. The fair one costs a walk of its memory.
static void add_process(sb_arena *arena, const char *id, bool fair, sb_usage *usage)
{
    SB_SCOPED_BUFFER status = {0}, shares = {0};
    if (os_slurp(arena_format(arena, "/proc/%s/status", id), SB_MIB, &status))
        return;
    usage->threads += number_after(&status, "\nThreads:");
    if (fair && !os_slurp(arena_format(arena, "/proc/%s/smaps_rollup", id), SB_MIB, &shares)) {
        usage->bytes += (number_after(&shares, "\nPss_Anon:") + number_after(&shares, "\nSwapPss:")) * SB_KIB;
        usage->mapped += number_after(&shares, "\nPss_Shmem:") * SB_KIB;
    } else {
        usage->bytes += (number_after(&status, "\nRssAnon:") + number_after(&status, "\nVmSwap:")) * SB_KIB;
        usage->mapped += number_after(&status, "\nRssShmem:") * SB_KIB;
    }
    if (fair)
        add_memfds(arena, id, usage);
}

// The private /tmp and home are memory too, unless the run is fenced among the host's files and processes.
static sb_usage measure(bool fair, bool fenced)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir proc = OS_NONE;
    os_entries entries = {0};
    struct statfs files;
    struct sysinfo machine = {0};
    sysinfo(&machine);
    // Finding the run's memfds is slow, and they cannot be more than all of the machine's shared memory.
    sb_usage usage = {.held = fair ? (fenced ? 0 : segment_bytes())
                                   : (uint64_t)machine.sharedram * machine.mem_unit};
    family_members members = fenced ? family_list(&arena) : (family_members){0};
    SB_EACH(member, members)
        add_process(&arena, arena_format(&arena, "%d", member->id), fair, &usage);
    if (!fenced && statfs("/", &files) == 0)
        usage.bytes = (files.f_blocks - files.f_bfree) * (uint64_t)files.f_bsize;
    if (!fenced && !os_open_root("/proc", &proc) && !os_list(&arena, proc, &entries))
        SB_EACH(entry, entries)
            if (strtol(entry->name, NULL, 10) > 1)
                add_process(&arena, entry->name, fair, &usage);
    // The two overlap by an unknown amount.
    return (sb_usage){usage.threads, usage.bytes + SB_MAX(usage.mapped, usage.held)};
}

// Processes are measured in turn, so when one ends meanwhile its share of their common pages counts again for
// the others. Only a second look tells that from real use.
static bool holds_more_than(uint64_t bytes, bool fenced)
{
    for (int look = 0; look < 2; look++)
        if (measure(true, fenced).bytes <= bytes)
            return false;
    return true;
}

sb_denial usage_check(sb_arena *arena, const sb_view_plan *plan, bool fenced, uint64_t *most_threads)
{
    sb_usage usage = measure(false, fenced);
    *most_threads = SB_MAX(*most_threads, usage.threads);
    if (usage.threads > plan->processes)
        return policy_limit_passed(arena, "the run was ended", "processes", plan->processes);
    if (usage.bytes > plan->memory_bytes && holds_more_than(plan->memory_bytes, fenced))
        return policy_limit_passed(arena, "the run was ended", "memoryBytes", plan->memory_bytes);
    return (sb_denial){0};
}

sb_denial usage_blame_processes(sb_arena *arena, const sb_view_plan *plan, uint64_t most_threads)
{
    uint64_t threads = SB_MAX(most_threads, measure(false, false).threads + 1); // the command itself is gone
    if (threads < plan->processes || threads == 1 || getuid() == 0)             // root is exempt from it
        return (sb_denial){0};
    return policy_limit_passed(arena, "the run was probably refused a new process", "processes",
                               plan->processes);
}
