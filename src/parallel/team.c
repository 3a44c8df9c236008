#include "parallel/team.h"

#include "base/pulse.h"

#include <limits.h>
#include <sched.h>
#include <string.h>
#include <time.h>

struct team team_of(MPI_Comm communicator)
{
    struct team team = {.communicator = communicator};
    MPI_Comm_rank(communicator, &team.rank);
    MPI_Comm_size(communicator, &team.size);
    return team;
}

int team_check_launch(const struct team *team, bool *silent, struct error *error)
{
    /* Not SLURM_NTASKS: that is set in a batch script too, where one process is fine. */
    static const struct {
        const char *size, *rank;
    } LAUNCHERS[] = {
        {"PMI_SIZE", "PMI_RANK"},
        {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
        {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
    };
    for (size_t i = 0; team->size == 1 && i < COUNT_OF(LAUNCHERS); i++) {
        const char *size = getenv(LAUNCHERS[i].size);
        if (size == NULL)
            continue;
        long copies = strtol(size, NULL, 10);
        if (copies <= 1)
            return 0;
        const char *rank = getenv(LAUNCHERS[i].rank);
        *silent = rank != NULL && strcmp(rank, "0") != 0;
        return fail(error, STATUS_USAGE,
                    "%ld copies were started (%s), but MPI sees each as a job of its own. Use the "
                    "mpiexec of the MPI that this program was built with, or srun with the "
                    "matching plugin: --mpi=pmi2 for MPICH, --mpi=pmix for Open MPI.",
                    copies, LAUNCHERS[i].size);
    }
    return 0;
}

/* Sleeps are a small part of the time waited so far. A rank thus wakes little too late, and its
 * partners, who wait for it in turn, do not fall asleep themselves. */
void team_wait(MPI_Request *request)
{
    enum { SHORTEST_SLEEP_NS = 50000, LONGEST_SLEEP_NS = 1000000, TESTS_PER_PAUSE = 64 };
    static const double SLEEP_NS_PER_SECOND_WAITED = 1e8;
    for (double started = seconds_now();;) {
        /* A transfer only moves while it is tested, so a rank tests many times when awake. */
        for (int tests = 0, done = 0; tests < TESTS_PER_PAUSE; tests++) {
            MPI_Test(request, &done, MPI_STATUS_IGNORE);
            if (done)
                return;
        }
        pulse_idle();
        long sleep = (long)((seconds_now() - started) * SLEEP_NS_PER_SECOND_WAITED);
        if (sleep < SHORTEST_SLEEP_NS)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = LESSER(sleep, LONGEST_SLEEP_NS)}, NULL);
    }
}

void team_barrier(const struct team *team)
{
    MPI_Request request;
    MPI_Ibarrier(team->communicator, &request);
    team_wait(&request);
}

static void broadcast_from(const struct team *team, int root, void *bytes, size_t size)
{
    MPI_Request request;
    MPI_Ibcast(bytes, (int)size, MPI_BYTE, root, team->communicator, &request);
    team_wait(&request);
}

int team_agree(const struct team *team, struct error *error)
{
    bool well = pulse(error) == 0 && !failed(error);
    int64_t first_failed = team_reduce_one(team, MPI_MIN, well ? team->size : team->rank);
    if (first_failed == team->size)
        return 0;
    broadcast_from(team, (int)first_failed, error, sizeof *error);
    return -1;
}

void team_broadcast(const struct team *team, void *bytes, size_t size)
{
    broadcast_from(team, 0, bytes, size);
}

void team_reduce(const struct team *team, MPI_Op operation, int64_t *values, size_t count)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, (int)count, MPI_INT64_T, operation, team->communicator,
                   &request);
    team_wait(&request);
}

int64_t team_reduce_one(const struct team *team, MPI_Op operation, int64_t value)
{
    team_reduce(team, operation, &value, 1);
    return value;
}

void team_sum_before(const struct team *team, int64_t *values, size_t count)
{
    int64_t *sums = memory_zeroed(count, sizeof *sums);
    MPI_Request request;
    MPI_Iexscan(values, sums, (int)count, MPI_INT64_T, MPI_SUM, team->communicator, &request);
    team_wait(&request);
    for (size_t i = 0; i < count; i++)
        values[i] = team_leads(team) ? 0 : sums[i]; /* MPI leaves the first rank's undefined */
    free(sums);
}

/* Sizes in the form that MPI-3's vector collectives take. */
struct extents {
    int *counts, *offsets;
    size_t total;
};

static struct extents extents_of(const struct team *team, const int64_t *sizes, struct error *error)
{
    struct extents extents = {.counts = memory_zeroed((size_t)team->size, sizeof(int)),
                              .offsets = memory_zeroed((size_t)team->size, sizeof(int))};
    for (int i = 0; i < team->size; i++) {
        extents.counts[i] = (int)sizes[i];
        extents.offsets[i] = (int)extents.total;
        extents.total += (size_t)sizes[i];
    }
    if (extents.total > INT_MAX)
        error_set(
            error, STATUS_INTERNAL,
            "one rank would have to exchange over 2 GiB at once. Use more ranks, or a smaller "
            "--memory.");
    return extents;
}

static void extents_free(struct extents *extents)
{
    free(extents->counts);
    free(extents->offsets);
}

int team_share(const struct team *team, const struct buffer *own, struct buffer *all,
               struct error *error)
{
    int64_t *sizes = memory_zeroed((size_t)team->size, sizeof *sizes);
    sizes[team->rank] = (int64_t)own->size;
    team_reduce(team, MPI_SUM, sizes, (size_t)team->size);
    struct extents in = extents_of(team, sizes, error);
    free(sizes);

    int result = team_agree(team, error);
    if (result == 0) {
        MPI_Request request;
        MPI_Iallgatherv(own->bytes, (int)own->size, MPI_BYTE, buffer_extend(all, in.total),
                        in.counts, in.offsets, MPI_BYTE, team->communicator, &request);
        team_wait(&request);
    }
    extents_free(&in);
    return result;
}

struct parcels parcels_for(const struct team *team)
{
    return (struct parcels){.sizes = memory_zeroed((size_t)team->size, sizeof(int64_t))};
}

void parcels_free(struct parcels *parcels)
{
    buffer_free(&parcels->bytes);
    free(parcels->sizes);
    parcels->sizes = NULL;
}

int team_exchange(const struct team *team, const void *bytes, const int64_t *sizes,
                  struct parcels *received, struct error *error)
{
    MPI_Request request;
    MPI_Ialltoall(sizes, 1, MPI_INT64_T, received->sizes, 1, MPI_INT64_T, team->communicator,
                  &request);
    team_wait(&request);
    struct extents out = extents_of(team, sizes, error);
    struct extents in = extents_of(team, received->sizes, error);

    /* Agreeing also brings the ranks into step, so the blocking call has nobody to wait for. */
    int result = team_agree(team, error);
    received->bytes.size = 0;
    if (result == 0)
        MPI_Alltoallv(bytes, out.counts, out.offsets, MPI_BYTE,
                      buffer_extend(&received->bytes, in.total), in.counts, in.offsets, MPI_BYTE,
                      team->communicator);
    extents_free(&out);
    extents_free(&in);
    return result;
}
