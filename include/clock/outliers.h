/* Finds the few links that contradict the others. */
#ifndef NSYS2PRV_CLOCK_OUTLIERS_H
#define NSYS2PRV_CLOCK_OUTLIERS_H

#include "clock/envelope.h"

/* Collective. Sets links aside until the rest hold, and returns whether they do; the envelope is
 * then theirs. It may move the curves. */
bool outliers_set_aside(struct envelope *envelope);

/* The same for clocks that jump: it gives up the links around each jump. */
bool outliers_set_aside_at_jumps(struct envelope *envelope);

#endif
