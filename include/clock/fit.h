/* Finds what to add to a host's wall clock to get the reference host's: see docs/architecture.md.
 */
#ifndef NSYS2PRV_CLOCK_FIT_H
#define NSYS2PRV_CLOCK_FIT_H

#include <stdbool.h>
#include <stdint.h>

/* What calls that both hosts took part in prove. Every field combines by taking the greater, so
 * that one reduction serves for all, in any order. */
struct offset_bounds {
    int64_t low;
    int64_t negated_high;
    int64_t leave_gap; /* the offset at which both would have left together */
    int64_t calls;     /* the most that one report added */
};

extern const struct offset_bounds NO_BOUNDS;

/* When a call was entered and left, on a host's wall clock. */
struct visit {
    int64_t enter, leave;
};

/* Neither host left the call before the other entered it. */
void bounds_add_call(struct offset_bounds *bounds, struct visit reference, struct visit host);
void bounds_combine(struct offset_bounds *bounds, const struct offset_bounds *other);

enum evidence { EVIDENCE_NONE, EVIDENCE_REFERENCE, EVIDENCE_COLLECTIVES, EVIDENCE_MPI_INIT };

struct clock_fit {
    enum evidence evidence;
    int64_t offset;
    int64_t low, high; /* with drift, low can exceed high */
    int64_t calls;
    bool contradicted; /* the collectives fit no offset, and were set aside */
};

/* `duration` is the run's length, which limits how much drift can explain. */
struct clock_fit clock_fit_offset(const struct offset_bounds *collectives,
                                  const struct offset_bounds *init, int64_t duration);

/* The start of a capture on the wall clock of another of the same host. Both have a system start,
 * on the monotonic clock that they share, which is exact where their wall clock readings are not.
 */
int64_t clock_shared_start(int64_t wall, int64_t system, int64_t other_wall, int64_t other_system);

#endif
