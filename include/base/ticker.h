/* A thread that calls one function ten times a second, whatever the main thread is stuck in. */
#ifndef NSYS2PRV_BASE_TICKER_H
#define NSYS2PRV_BASE_TICKER_H

#include "base/error.h"

#include <pthread.h>
#include <semaphore.h>

/* All zeros is one that is not running. */
struct ticker {
    void (*tick)(void *context);
    void *context;
    pthread_t thread;
    sem_t stop;
};

MUST_CHECK int ticker_start(struct ticker *ticker, void (*tick)(void *context), void *context,
                            struct error *error);

/* Waits for a tick that is under way. */
void ticker_stop(struct ticker *ticker);

#endif
