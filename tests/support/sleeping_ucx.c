/* Preloaded where there are many more ranks than cores. MPICH waits by polling UCX without a pause,
 * which starves the ranks that have work. */
#include <dlfcn.h>
#include <stddef.h>
#include <unistd.h>

enum { POLLS_PER_SLEEP = 8, SLEEP_MICROSECONDS = 2000 };

unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*poll_ucx)(void *);
    static unsigned empty_polls;
    if (poll_ucx == NULL)
        *(void **)&poll_ucx = dlsym(RTLD_NEXT, __func__);
    unsigned events = poll_ucx(worker);
    empty_polls = events == 0 ? empty_polls + 1 : 0;
    if (empty_polls % POLLS_PER_SLEEP == POLLS_PER_SLEEP - 1)
        usleep(SLEEP_MICROSECONDS);
    return events;
}
