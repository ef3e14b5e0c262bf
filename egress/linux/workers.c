#include "egress/linux/workers.h"

#include "egress/linux/turns.h"

#include <semaphore.h>
#include <stdlib.h>

typedef struct worker {
    struct worker *next;
    sem_t called;
    void (*work)(void *argument);
    void *argument;
} worker;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static worker *idle;

static void rest(worker *self)
{
    HOLDING(&lock);
    self->next = idle;
    idle = self;
}

static worker *take_idle(void)
{
    HOLDING(&lock);
    worker *found = idle;
    idle = found ? found->next : NULL;
    return found;
}

static void *serve_calls(void *argument)
{
    for (worker *self = argument; TEMP_FAILURE_RETRY(sem_wait(&self->called)) == 0; rest(self))
        self->work(self->argument);
    return NULL;
}

static worker *hire(void)
{
    worker *made = calloc(1, sizeof *made);
    if (made && sem_init(&made->called, 0, 0) == 0 && !os_start_thread(serve_calls, made))
        return made;
    free(made);
    return NULL;
}

bool workers_start(void (*work)(void *argument), void *argument)
{
    worker *chosen = take_idle();
    chosen = chosen ? chosen : hire();
    if (!chosen)
        return false;
    chosen->work = work;
    chosen->argument = argument;
    return sem_post(&chosen->called) == 0;
}
