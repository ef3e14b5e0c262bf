#include "common/os/system.h"

#include "common/os/batches.h"
#include "common/os/linux/native.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/sysinfo.h>

enum { THREAD_STACK = 256 * 1024 };

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SB_SECOND + time.tv_nsec;
}

int64_t os_now(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t os_elapsed(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void os_random(void *into, size_t size)
{
    if (TEMP_FAILURE_RETRY(getrandom(into, size, 0)) != (ssize_t)size)
        abort();
}

const char *os_boot_id(void)
{
    static char id[37];
    if (!*id) {
        OS_SCOPED os_file file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
        if (file == OS_NONE || read(file, id, sizeof id - 1) < 0)
            return "";
    }
    return id;
}

uint64_t os_caller_id(void)
{
    static _Atomic uint64_t known = UINT64_MAX;
    if (known == UINT64_MAX)
        known = (uint64_t)geteuid() << 32 | getegid();
    return known;
}

unsigned os_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

uint64_t os_memory(void)
{
    struct sysinfo machine;
    return sysinfo(&machine) == 0 ? (uint64_t)machine.totalram * machine.mem_unit : UINT64_MAX;
}

sb_error os_start_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int failure = pthread_create(&thread, &attributes, work, argument);
    pthread_attr_destroy(&attributes);
    errno = failure;
    return failure ? linux_error("start", "a thread") : SB_OK;
}

static void *help(void *job)
{
    batches_take(job);
    return NULL;
}

sb_error os_parallel(unsigned threads, size_t count, size_t batch, os_work work, void *context)
{
    batch_job job = {work, context, count, batch, 0, SB_OK};
    size_t wanted = batches_threads(&job, threads), started = 0;
    pthread_t helpers[BATCH_THREADS_MAX];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    // A thread that cannot start only makes the job slower.
    while (started + 1 < wanted && pthread_create(&helpers[started], &attributes, help, &job) == 0)
        started++;
    batches_take(&job);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    pthread_attr_destroy(&attributes);
    return job.failure;
}
