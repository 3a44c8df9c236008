/* Merges all stages into the .prv file, in rounds of bounded size. */
#ifndef NSYS2PRV_MERGE_MERGE_H
#define NSYS2PRV_MERGE_MERGE_H

#include "job/job.h"
#include "parallel/progress.h"
#include "parallel/shared_file.h"

/* Collective, and fails on all ranks or on none. Counts the clipped events in the job. */
MUST_CHECK int merge_stages(struct job *job, struct shared_file *file, size_t memory,
                            struct progress *progress);

#endif
