/* The inputs that were skipped, and the ranks that no report holds. */
#ifndef NSYS2PRV_SUMMARY_ABSENT_H
#define NSYS2PRV_SUMMARY_ABSENT_H

#include "job/job.h"

/* Appends the missing ranks in the form 1,4-6, as far as `most_runs` such parts go. Returns how
 * many ranks are missing. */
int64_t absent_list_ranks(const struct job *job, size_t most_runs, struct buffer *out);

void absent_format_warnings(const struct job *job, struct buffer *lines);

#endif
