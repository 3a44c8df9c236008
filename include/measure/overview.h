/* The pictures of the one-page report. Their size is fixed, so tasks share a line if they are many.
 */
#ifndef NSYS2PRV_MEASURE_OVERVIEW_H
#define NSYS2PRV_MEASURE_OVERVIEW_H

#include "job/job.h"

enum { OVERVIEW_MOST_GROUPS = 64, OVERVIEW_BINS = 240 };

/* Each of the first two of a pair is part of the second. */
enum layer { LAYER_MPI, LAYER_ANY_CALL, LAYER_KERNELS, LAYER_ANY_WORK, LAYER_COUNT };

struct overview {
    int64_t busy[OVERVIEW_MOST_GROUPS][LAYER_COUNT][OVERVIEW_BINS]; /* summed over the tasks */
    int64_t messages[OVERVIEW_MOST_GROUPS][OVERVIEW_MOST_GROUPS];   /* by sender, then receiver */
    int64_t bytes[OVERVIEW_MOST_GROUPS][OVERVIEW_MOST_GROUPS];
};

static inline size_t overview_group_size(const struct job *job)
{
    return (job->shown.tasks + OVERVIEW_MOST_GROUPS - 1) / OVERVIEW_MOST_GROUPS;
}

/* The task must be shown. */
static inline size_t overview_group_of(const struct job *job, uint32_t task)
{
    return (job->tasks.items[task].number - 1) / overview_group_size(job);
}

/* Bins differ in length by a nanosecond at most. */
static inline int64_t overview_bin_start(const struct job *job, int64_t bin)
{
    return job->end_time * bin / OVERVIEW_BINS;
}

static inline void overview_paint(int64_t bins[OVERVIEW_BINS], const struct job *job,
                                  struct span span)
{
    for (int64_t bin = span.start * OVERVIEW_BINS / job->end_time;
         span.start < span.end && bin < OVERVIEW_BINS; bin++) {
        int64_t end = LESSER(span.end, overview_bin_start(job, bin + 1));
        bins[bin] += end - span.start;
        span.start = end;
    }
}

#endif
