/* The converter's ranks, and the collectives that they share. A rank that waits in one sleeps, so
 * that it leaves the cores to those that still work. MPI's own errors are fatal. */
#ifndef NSYS2PRV_PARALLEL_TEAM_H
#define NSYS2PRV_PARALLEL_TEAM_H

#include "base/buffer.h"

#include <mpi.h>

struct team {
    MPI_Comm communicator;
    int rank, size;
};

struct team team_of(MPI_Comm communicator);

static inline bool team_leads(const struct team *team)
{
    return team->rank == 0;
}

/* Ends a phase. If any rank has failed, all get the error of the first such rank, and return -1. */
MUST_CHECK int team_agree(const struct team *team, struct error *error);

void team_wait(MPI_Request *request);
void team_barrier(const struct team *team);

/* Short notes to the leader, outside any collective. It takes one if one has come, and dozes
 * while it waits for more. */
enum team_tag { TAG_PIECE_DONE = 1, TAG_ALARM };
void team_tell_leader(const struct team *team, enum team_tag tag, const void *bytes, size_t size);
bool team_collect(const struct team *team, enum team_tag tag, void *bytes, size_t size);
void team_doze(void);

/* From the leader to all. */
void team_broadcast(const struct team *team, void *bytes, size_t size);

/* These three work in place. With no rank before it, the first gets `none`, or a sum of 0. */
void team_reduce(const struct team *team, MPI_Op operation, int64_t *values, size_t count);
void team_reduce_before(const struct team *team, MPI_Op operation, int64_t none, int64_t *values,
                        size_t count);
void team_sum_before(const struct team *team, int64_t *values, size_t count);

int64_t team_reduce_one(const struct team *team, MPI_Op operation, int64_t value);

/* Gives all ranks everyone's bytes, in order of rank. */
MUST_CHECK int team_share(const struct team *team, const struct buffer *own, struct buffer *all,
                          struct error *error);

/* Bytes for or from each rank, back to back in order of rank. */
struct parcels {
    struct buffer bytes;
    int64_t *sizes;
};

struct parcels parcels_for(const struct team *team);
void parcels_free(struct parcels *parcels);

/* Sends each rank its `sizes[rank]` of the bytes, and replaces the contents of `received`. */
MUST_CHECK int team_exchange(const struct team *team, const void *bytes, const int64_t *sizes,
                             struct parcels *received, struct error *error);

/* The same, but a rank's own part stays where it is, and its own parcel is empty. */
MUST_CHECK int team_exchange_with_others(const struct team *team, const void *bytes,
                                         const int64_t *sizes, struct parcels *received,
                                         struct error *error);

#endif
