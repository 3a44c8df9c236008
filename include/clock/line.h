/* One host's offset and drift, from its envelope. */
#ifndef NSYS2PRV_CLOCK_LINE_H
#define NSYS2PRV_CLOCK_LINE_H

#include "clock/envelope.h"

/* How far the envelope leaves the host's mean drift open. */
double line_drift_doubt(const struct envelope *envelope, size_t host);

/* Lays the host's curve straight through the narrowest parts of its envelope. The more doubtful the
 * drift, the less of it is believed. */
void line_fit(struct envelope *envelope, size_t host, double drift_doubt);

#endif
