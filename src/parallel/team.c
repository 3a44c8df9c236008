#include "parallel/team.h"

#include "base/pulse.h"

#include <limits.h>
#include <sched.h>

static const double SHORTEST_SLEEP = 50e-6;
static const double LONGEST_SLEEP = 1e-3;

struct team team_of(MPI_Comm communicator)
{
    struct team team = {.communicator = communicator};
    MPI_Comm_rank(communicator, &team.rank);
    MPI_Comm_size(communicator, &team.size);
    return team;
}

/* Sleeps are a small part of the time waited so far. A rank thus wakes little too late, and its
 * partners, who wait for it in turn, do not fall asleep themselves. */
void team_wait(MPI_Request *request)
{
    enum { TESTS_PER_PAUSE = 64 };
    for (double started = seconds_now();;) {
        /* A transfer only moves while it is tested, so a rank tests many times when awake. */
        for (int tests = 0, done = 0; tests < TESTS_PER_PAUSE; tests++) {
            MPI_Test(request, &done, MPI_STATUS_IGNORE);
            if (done)
                return;
        }
        pulse_idle();
        double sleep = (seconds_now() - started) / 10;
        if (sleep < SHORTEST_SLEEP)
            sched_yield();
        else
            sleep_for(LESSER(sleep, LONGEST_SLEEP));
    }
}

void team_doze(void)
{
    sleep_for(LONGEST_SLEEP);
    pulse_idle();
}

void team_tell_leader(const struct team *team, enum team_tag tag, const void *bytes, size_t size)
{
    MPI_Request request;
    MPI_Isend(bytes, (int)size, MPI_BYTE, 0, (int)tag, team->communicator, &request);
    team_wait(&request);
}

bool team_collect(const struct team *team, enum team_tag tag, void *bytes, size_t size)
{
    MPI_Status status;
    int arrived = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, (int)tag, team->communicator, &arrived, &status);
    if (arrived)
        MPI_Recv(bytes, (int)size, MPI_BYTE, status.MPI_SOURCE, (int)tag, team->communicator,
                 MPI_STATUS_IGNORE);
    return arrived;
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
    /* After a signal, other failures may only come from the clean-up that it began. */
    struct error signal;
    signal.status = STATUS_OK;
    if (pulse(&signal) < 0)
        *error = signal;
    int64_t claim = team->rank + (error->status == STATUS_INTERRUPTED ? 0 : team->size);
    int64_t first = team_reduce_one(team, MPI_MIN, failed(error) ? claim : INT64_MAX);
    if (first == INT64_MAX)
        return 0;
    broadcast_from(team, (int)(first % team->size), error, sizeof *error);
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

void team_reduce_before(const struct team *team, MPI_Op operation, int64_t none, int64_t *values,
                        size_t count)
{
    int64_t *results = memory_zeroed(count, sizeof *results);
    MPI_Request request;
    MPI_Iexscan(values, results, (int)count, MPI_INT64_T, operation, team->communicator, &request);
    team_wait(&request);
    for (size_t i = 0; i < count; i++)
        values[i] =
            team_leads(team) ? none : results[i]; /* MPI leaves the first rank's undefined */
    free(results);
}

void team_sum_before(const struct team *team, int64_t *values, size_t count)
{
    team_reduce_before(team, MPI_SUM, 0, values, count);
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

static int exchange(const struct team *team, const void *bytes, const int64_t *sizes,
                    bool with_itself, struct parcels *received, struct error *error)
{
    MPI_Request request;
    MPI_Ialltoall(sizes, 1, MPI_INT64_T, received->sizes, 1, MPI_INT64_T, team->communicator,
                  &request);
    team_wait(&request);
    struct extents out = extents_of(team, sizes, error);
    if (!with_itself)
        received->sizes[team->rank] = out.counts[team->rank] = 0;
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

int team_exchange(const struct team *team, const void *bytes, const int64_t *sizes,
                  struct parcels *received, struct error *error)
{
    return exchange(team, bytes, sizes, true, received, error);
}

int team_exchange_with_others(const struct team *team, const void *bytes, const int64_t *sizes,
                              struct parcels *received, struct error *error)
{
    return exchange(team, bytes, sizes, false, received, error);
}
