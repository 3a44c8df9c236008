/* A small MPI and NVTX program, for the tests to record with a real nsys. With an argument, it
 * exits from inside a call that never returns. */
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { STEPS = 20 };

static void *meet_and_end_range(void *range)
{
    MPI_Barrier(MPI_COMM_WORLD);
    nvtxRangeEnd(*(nvtxRangeId_t *)range);
    return NULL;
}

static void *exit_soon(void *unused)
{
    (void)unused;
    sleep(1);
    exit(0);
}

static void step(int rank, int size)
{
    int next = (rank + 1) % size;
    int previous = (rank + size - 1) % size;
    int received = 0;
    MPI_Request requests[2];
    MPI_Status statuses[2];

    nvtxRangePushA("step");
    MPI_Irecv(&received, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, next, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Sendrecv(&rank, 1, MPI_INT, next, 1, &received, 1, MPI_INT, previous, 1, MPI_COMM_WORLD,
                 statuses);
    MPI_Send(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Allreduce(&rank, &received, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    nvtxRangePop();
}

static void mark_in_domain(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxDomainNameCategoryA(domain, 3, "io");
    nvtxEventAttributes_t mark = {.version = NVTX_VERSION,
                                  .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                  .category = 3,
                                  .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                  .message.ascii = "two\nlines"};
    nvtxDomainMarkEx(domain, &mark);
}

int main(int count, char **arguments)
{
    int provided = 0;
    int rank = 0;
    int size = 0;
    pthread_t thread;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (count > 1) {
        pthread_create(&thread, NULL, exit_soon, NULL);
        MPI_Recv(&rank, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }

    nvtxRangeId_t first = nvtxRangeStartA("first");
    nvtxRangeId_t second = nvtxRangeStartA("second");
    nvtxRangeEnd(first);
    pthread_create(&thread, NULL, meet_and_end_range, &second);
    pthread_join(thread, NULL);

    nvtxRangePushA("never popped");
    nvtxRangeStartA("never ended");
    for (int i = 0; i < STEPS; i++)
        step(rank, size);
    mark_in_domain();
    MPI_Finalize();
    return 0;
}
