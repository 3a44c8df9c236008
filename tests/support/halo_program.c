/* Usage: halo_program STEPS [LAG]
 * A halo exchange on a ring, with an NVTX mark "step N" before each step. With a LAG, the NVTX
 * range "capture" begins that many steps later on each further rank, and ends before MPI_Finalize.
 */
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>

enum { HALO = 64, FIRST_CAPTURED = 100 };

static void compute(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        continue;
}

static void exchange(int left, int right)
{
    static double halos[4][HALO];
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(halos[0], HALO, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(halos[1], HALO, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(halos[2], HALO, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(halos[3], HALO, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long steps = strtol(arguments[1], NULL, 10);
    long first = count > 2 ? FIRST_CAPTURED + rank * strtol(arguments[2], NULL, 10) : steps;

    for (long step = 0; step < steps; step++) {
        if (step == first)
            nvtxRangePushA("capture");
        char text[32];
        snprintf(text, sizeof text, "step %ld", step);
        nvtxMarkA(text);
        compute(100e-6);
        exchange((rank + size - 1) % size, (rank + 1) % size);
        if (step == first + steps / 2)
            nvtxRangePop();
    }
    return MPI_Finalize();
}
