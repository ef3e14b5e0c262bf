#include "common/os/batches.h"

size_t batches_threads(const batch_job *job, unsigned threads)
{
    return SB_MIN(SB_MIN(threads, BATCH_THREADS_MAX), (job->count + job->batch - 1) / job->batch);
}

void batches_take(batch_job *job)
{
    for (size_t first; !job->failure && (first = atomic_fetch_add(&job->next, job->batch)) < job->count;) {
        sb_error none = SB_OK, error = job->work(job->context, first, SB_MIN(first + job->batch, job->count));
        if (error)
            atomic_compare_exchange_strong(&job->failure, &none, error);
    }
}
