/* Measures what one report's events can tell alone: the time of threads, and the profile. */
#ifndef NSYS2PRV_MEASURE_METER_H
#define NSYS2PRV_MEASURE_METER_H

#include "measure/measures.h"

/* All zeros is a closed meter. */
struct meter {
    struct measures *measures;
    const struct job_report *member;
    struct dictionary keys;   /* of the profile */
    ARRAY(uint32_t) key_of;   /* per name; NO_INDEX for one that is not profiled */
    uint32_t *latest_account; /* per key, plus 1 */
    struct dictionary account_keys;
    ARRAY(struct meter_account) accounts;
    struct coverage (*layers)[LAYER_COUNT]; /* per process, for the overview */
};

MUST_CHECK int meter_open(struct meter *meter, struct measures *measures,
                          const struct job_report *member, struct error *error);

/* Takes the report's begins in order: each as it is staged, with its span in the trace. */
void meter_take(struct meter *meter, const struct record *staged, struct span span);

/* Adds the report to the profile. */
void meter_close(struct meter *meter);

#endif
