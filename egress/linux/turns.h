// Locks that end with their scope, and waits with a deadline of os_elapsed().
#pragma once

#include "common/os/linux/native.h"

#include <pthread.h>

static inline void turn_end(pthread_mutex_t **lock)
{
    pthread_mutex_unlock(*lock);
}

#define HOLDING(lock) \
    __attribute__((cleanup(turn_end), unused)) pthread_mutex_t *held = (pthread_mutex_lock(lock), (lock))

// False when time is up.
static inline bool turn_await(pthread_cond_t *change, pthread_mutex_t *lock, int64_t deadline)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct timespec until = linux_timespec(now.tv_sec * SB_SECOND + now.tv_nsec + deadline - os_elapsed());
    return pthread_cond_clockwait(change, lock, CLOCK_MONOTONIC, &until) == 0;
}

// For poll.
static inline int milliseconds_until(int64_t deadline)
{
    return (int)SB_MIN(SB_MAX(deadline - os_elapsed() + SB_MILLISECOND - 1, 0) / SB_MILLISECOND, INT32_MAX);
}
