/* The kernels of NCCL's collectives, which align the clocks of a job without MPI. */
#ifndef NSYS2PRV_TRANSLATE_NCCL_MEETINGS_H
#define NSYS2PRV_TRANSLATE_NCCL_MEETINGS_H

#include "stage/timeline.h"

#include <jansson.h>

struct translation;

/* What the call that made a communicator says of it. */
struct nccl_founding {
    int32_t rank, size;
    int64_t count; /* of such calls: above 1 only for communicators that have no ID */
};

/* All zeros knows of no communicator. */
struct nccl_meetings {
    struct dictionary founding_keys; /* a process's id and a communicator's, or 0 */
    ARRAY(struct nccl_founding) foundings;
    ARRAY(uint32_t) gpus; /* per communicator of the report: the one GPU that counts for it */
};

/* Takes any of NCCL's calls, before any kernel. */
void nccl_meetings_note_call(struct nccl_meetings *meetings, int64_t global_tid, const char *name,
                             const json_t *payload);

/* Takes any GPU work, with what its launch told. */
MUST_CHECK int nccl_meetings_note_work(struct translation *translation,
                                       const struct interval *work);

void nccl_meetings_free(struct nccl_meetings *meetings);

#endif
