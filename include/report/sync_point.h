/* An MPI call that no rank leaves before all have entered it, as one process saw it. */
#ifndef NSYS2PRV_REPORT_SYNC_POINT_H
#define NSYS2PRV_REPORT_SYNC_POINT_H

#include "base/memory.h"

/* A slot names the same call in every process. Slot 0 is MPI_Init; the others are a sample of the
 * synchronising collectives that span the job, counted from MPI_Init. */
enum { SYNC_SLOT_INIT = 0, SYNC_SLOT_COUNT = 1 + 26 * 256 };

struct sync_point {
    int64_t enter, leave;
    uint32_t slot;
    uint32_t signature; /* of the calls so far: differs where processes have lost count */
};

typedef ARRAY(struct sync_point) sync_points;

#endif
