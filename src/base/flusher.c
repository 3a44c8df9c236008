#include "base/flusher.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>

/* Each sync commits the journal, which costs a spinning disk a few seeks. */
enum { LEAST_GROWTH = 16 * 1024 * 1024 };

int flusher_nudge(struct flusher *flusher, int descriptor, int64_t size)
{
    if (size - flusher->size < LEAST_GROWTH ||
        (flusher->is_running && aio_error(&flusher->request) == EINPROGRESS))
        return 0;
    int cause = flusher_finish(flusher);
    flusher->size = size;
    flusher->request =
        (struct aiocb){.aio_fildes = descriptor, .aio_sigevent.sigev_notify = SIGEV_NONE};
    flusher->is_running = aio_fsync(O_DSYNC, &flusher->request) == 0;
    return cause;
}

int flusher_finish(struct flusher *flusher)
{
    if (!flusher->is_running)
        return 0;
    const struct aiocb *requests[] = {&flusher->request};
    while (aio_error(&flusher->request) == EINPROGRESS)
        aio_suspend(requests, 1, NULL);
    int cause = aio_error(&flusher->request);
    flusher->is_running = false;
    return aio_return(&flusher->request) == 0 ? 0 : cause;
}
