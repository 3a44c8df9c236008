/* Joins what the ranks measure during the merge. All of it is collective. */
#ifndef NSYS2PRV_MERGE_MEASURING_H
#define NSYS2PRV_MERGE_MEASURING_H

#include "measure/slice.h"
#include "parallel/team.h"

struct measuring {
    const struct team *team;
    struct team reversed;
    struct slice_meter slice;
    MPI_Datatype sizes_type; /* struct recent_sizes */
    MPI_Op join_sizes;

    /* Of all earlier rounds. */
    int64_t *gpu_ends;
    struct recent_sizes *copy_sizes;
};

void measuring_start(struct measuring *measuring, const struct team *team,
                     struct measures *measures);

/* Ends a round whose records have been noted. `last_time` is that of this rank's slice, or 0. */
void measuring_end_round(struct measuring *measuring, int64_t last_time);

/* Gives all ranks the sums, and the leader the top of the profile. */
MUST_CHECK int measuring_finish(struct measuring *measuring, struct error *error);

void measuring_free(struct measuring *measuring);

#endif
