// What the threads of os_parallel share, on every system.
#pragma once

#include "common/os/system.h"

#include <stdatomic.h>

enum { BATCH_THREADS_MAX = 64 };

typedef struct {
    os_work work;
    void *context;
    size_t count;
    size_t batch;
    atomic_size_t next;
    _Atomic(sb_error) failure;
} batch_job;

// How many threads are worth having, the caller's included.
size_t batches_threads(const batch_job *job, unsigned threads);
// Works until nothing is left, or some batch has failed.
void batches_take(batch_job *job);
