/* Cuts the records that are ready in all windows into one slice of the trace's order per rank. */
#ifndef NSYS2PRV_MERGE_SLICES_H
#define NSYS2PRV_MERGE_SLICES_H

#include "merge/window.h"
#include "parallel/team.h"

/* Collective. Rank r's slice of this window is from `cuts[r]` to `cuts[r + 1]`. The slices, over
 * all windows, differ by one record at most. Returns their total, which is 0 only at the end. */
int64_t slices_cut(const struct team *team, const struct window *window, size_t source_count,
                   size_t *cuts);

#endif
