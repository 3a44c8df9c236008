#include "base/ticker.h"

#include <string.h>
#include <time.h>

enum { TICK_NS = 100000000, SECOND_NS = 1000000000 };

static void *keep_ticking(void *context)
{
    struct ticker *ticker = context;
    for (;;) {
        struct timespec due;
        clock_gettime(CLOCK_REALTIME, &due);
        due.tv_sec += (due.tv_nsec + TICK_NS) / SECOND_NS;
        due.tv_nsec = (due.tv_nsec + TICK_NS) % SECOND_NS;
        if (sem_timedwait(&ticker->stop, &due) == 0)
            return NULL;
        ticker->tick(ticker->context);
    }
}

int ticker_start(struct ticker *ticker, void (*tick)(void *context), void *context,
                 struct error *error)
{
    *ticker = (struct ticker){.tick = tick, .context = context};
    sem_init(&ticker->stop, 0, 0);
    int cause = pthread_create(&ticker->thread, NULL, keep_ticking, ticker);
    if (cause == 0)
        return 0;
    sem_destroy(&ticker->stop);
    ticker->tick = NULL;
    return fail(error, STATUS_INTERNAL,
                "cannot start a thread: %s. Put fewer ranks on a node, or raise ulimit -u.",
                strerror(cause));
}

void ticker_stop(struct ticker *ticker)
{
    if (ticker->tick == NULL)
        return;
    sem_post(&ticker->stop);
    pthread_join(ticker->thread, NULL);
    sem_destroy(&ticker->stop);
    ticker->tick = NULL;
}
