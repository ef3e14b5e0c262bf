#include "launcher/run/linux/usage.h"

#include "common/os/dir.h"
#include "common/os/stream.h"
#include "common/paths/policy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>

typedef struct {
    uint64_t threads;
    uint64_t bytes;
} sb_usage;

static uint64_t number_after(const sb_buffer *text, const char *label)
{
    const char *at = strstr(buffer_text(text), label);
    return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

// Shared pages count once for each process in the quick figure. The fair one costs a walk of its memory.
static void add_process(sb_arena *arena, const char *id, bool fair, sb_usage *usage)
{
    SB_SCOPED_BUFFER status = {0}, shares = {0};
    if (os_slurp(arena_format(arena, "/proc/%s/status", id), SB_MIB, &status))
        return;
    usage->threads += number_after(&status, "\nThreads:");
    if (fair && !os_slurp(arena_format(arena, "/proc/%s/smaps_rollup", id), SB_MIB, &shares))
        usage->bytes += (number_after(&shares, "\nPss_Anon:") + number_after(&shares, "\nPss_Shmem:") +
                         number_after(&shares, "\nSwapPss:")) *
                        SB_KIB;
    else
        usage->bytes += (number_after(&status, "\nRssAnon:") + number_after(&status, "\nRssShmem:") +
                         number_after(&status, "\nVmSwap:")) *
                        SB_KIB;
}

// The private /tmp and home are memory too.
static sb_usage measure(bool fair)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir proc = OS_NONE;
    os_entries entries = {0};
    struct statfs files;
    sb_usage usage = {0};
    if (statfs("/", &files) == 0)
        usage.bytes = (files.f_blocks - files.f_bfree) * (uint64_t)files.f_bsize;
    if (!os_open_root("/proc", &proc) && !os_list(&arena, proc, &entries))
        SB_EACH(entry, entries)
            if (strtol(entry->name, NULL, 10) > 1)
                add_process(&arena, entry->name, fair, &usage);
    return usage;
}

sb_denial usage_check(sb_arena *arena, const sb_view_plan *plan)
{
    sb_usage usage = measure(false);
    if (usage.threads > plan->processes)
        return policy_limit_passed(arena, "the run was ended", "processes", plan->processes);
    if (usage.bytes > plan->memory_bytes && measure(true).bytes > plan->memory_bytes)
        return policy_limit_passed(arena, "the run was ended", "memoryBytes", plan->memory_bytes);
    return (sb_denial){0};
}
