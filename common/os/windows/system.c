#include "common/os/system.h"

#include "common/os/batches.h"
#include "common/os/windows/nt.h"

#include <bcrypt.h>
#include <inttypes.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREAD_STACK = 256 * 1024 };

int64_t os_now(void)
{
    FILETIME time;
    GetSystemTimePreciseAsFileTime(&time);
    return nt_nanoseconds((int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

int64_t os_elapsed(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * SB_SECOND +
           count.QuadPart % rate.QuadPart * SB_SECOND / rate.QuadPart;
}

void os_random(void *into, size_t size)
{
    if (!NT_SUCCESS(BCryptGenRandom(NULL, into, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG)))
        abort();
}

// Setting the clock moves the time of the boot, and adds as much to its bias.
const char *os_boot_id(void)
{
    static char id[17];
    struct {
        int64_t boot, now, zone_bias;
        ULONG zone, reserved;
        int64_t boot_bias, sleep_bias;
    } times;
    if (!*id && NT_SUCCESS(NtQuerySystemInformation(SystemTimeOfDayInformation, &times, sizeof times, NULL)))
        (void)snprintf(id, sizeof id, "%" PRIx64, (uint64_t)(times.boot - times.boot_bias));
    return id;
}

uint64_t os_caller_id(void)
{
    PSID user = windows_user_sid();
    uint64_t id = 0;
    for (DWORD i = 0; i < *GetSidSubAuthorityCount(user); i++)
        id = id * 0x100000001b3 + *GetSidSubAuthority(user, i);
    return id;
}

unsigned os_cores(void)
{
    DWORD_PTR allowed, all;
    bool known = GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed;
    return known ? (unsigned)__builtin_popcountll(allowed) : 1;
}

uint64_t os_memory(void)
{
    MEMORYSTATUSEX machine = {sizeof machine};
    return GlobalMemoryStatusEx(&machine) ? machine.ullTotalPhys : UINT64_MAX;
}

static os_handle begin_thread(unsigned(__stdcall *work)(void *), void *argument)
{
    return (os_handle)_beginthreadex(NULL, THREAD_STACK, work, argument, STACK_SIZE_PARAM_IS_A_RESERVATION,
                                     NULL);
}

typedef struct {
    void *(*work)(void *);
    void *argument;
} errand;

static unsigned __stdcall run_errand(void *given)
{
    errand own = *(errand *)given;
    free(given);
    own.work(own.argument);
    return 0;
}

sb_error os_start_thread(void *(*work)(void *), void *argument)
{
    errand *given = malloc(sizeof *given);
    if (!given)
        abort();
    *given = (errand){work, argument};
    os_handle thread = begin_thread(run_errand, given);
    if (!thread) {
        free(given);
        return windows_error("start", "a thread");
    }
    os_close(&thread);
    return SB_OK;
}

static unsigned __stdcall help(void *job)
{
    batches_take(job);
    return 0;
}

sb_error os_parallel(unsigned threads, size_t count, size_t batch, os_work work, void *context)
{
    batch_job job = {work, context, count, batch, 0, SB_OK};
    size_t wanted = batches_threads(&job, threads), started = 0;
    os_handle helpers[BATCH_THREADS_MAX];
    // A thread that cannot start only makes the job slower.
    while (started + 1 < wanted && (helpers[started] = begin_thread(help, &job)))
        started++;
    batches_take(&job);
    while (started > 0) {
        WaitForSingleObject(windows_handle(helpers[--started]), INFINITE);
        os_close(&helpers[started]);
    }
    return job.failure;
}
