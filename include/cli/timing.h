/* How long the phases took, for --timing. */
#ifndef NSYS2PRV_CLI_TIMING_H
#define NSYS2PRV_CLI_TIMING_H

#include "base/buffer.h"

enum phase {
    PHASE_PLAN,
    PHASE_EXPORT,
    PHASE_TRANSLATE,
    PHASE_AGREE,
    PHASE_MERGE,
    PHASE_DESCRIBE,
    PHASE_COUNT
};

struct timing {
    double phase_started;
    double seconds[PHASE_COUNT];
};

/* Adds the time since the last call to the phase. */
void timing_close_phase(struct timing *timing, enum phase phase);

struct timed_work {
    size_t reports;
    int64_t events, trace_bytes;
};

/* Appends to timings.csv in the working folder, in nsys2prv's columns. */
void timing_append(const struct timing *timing, struct timed_work work, struct error *error);

#endif
