#include "clock/fit.h"

#include "base/memory.h"

enum {
    /* Bounds this close beat a wall clock set by NTP, wherever in them it lies. */
    NARROW_BOUNDS_NS = 200000,
    /* NTP slews a clock by 500 ppm at most. */
    NS_PER_NS_OF_DRIFT = 2000,
    /* Reports that differ by more in their host's boot time do not share a monotonic clock. */
    SAME_BOOT_NS = 1000000000,
};

const struct offset_bounds NO_BOUNDS = {INT64_MIN, INT64_MIN, INT64_MIN, 0};

void bounds_add_call(struct offset_bounds *bounds, struct visit reference, struct visit host)
{
    struct offset_bounds one = {.low = reference.enter - host.leave,
                                .negated_high = host.enter - reference.leave,
                                .leave_gap = reference.leave - host.leave,
                                .calls = bounds->calls + 1};
    bounds_combine(bounds, &one);
}

void bounds_combine(struct offset_bounds *bounds, const struct offset_bounds *other)
{
    bounds->low = GREATER(bounds->low, other->low);
    bounds->negated_high = GREATER(bounds->negated_high, other->negated_high);
    bounds->leave_gap = GREATER(bounds->leave_gap, other->leave_gap);
    bounds->calls = GREATER(bounds->calls, other->calls);
}

/* The middle of wide bounds can be far worse than the wall clock. So the clock moves only if it is
 * proved wrong, and then goes no further into the bounds than it lay outside them. */
static int64_t choose_offset(int64_t low, int64_t high)
{
    int64_t middle = low + (high - low) / 2;
    if (high - low <= NARROW_BOUNDS_NS)
        return middle;
    if (low > 0)
        return low + LESSER(low, middle - low);
    if (high < 0)
        return high - LESSER(-high, high - middle);
    return 0;
}

static struct clock_fit unfitted(enum evidence evidence, const struct offset_bounds *bounds)
{
    return (struct clock_fit){.evidence = evidence,
                              .low = bounds->low,
                              .high = -bounds->negated_high,
                              .calls = bounds->calls};
}

struct clock_fit clock_fit_offset(const struct offset_bounds *collectives,
                                  const struct offset_bounds *init, int64_t duration)
{
    if (collectives->calls > 0) {
        struct clock_fit fit = unfitted(EVIDENCE_COLLECTIVES, collectives);
        if (fit.low - fit.high <= duration / NS_PER_NS_OF_DRIFT) {
            fit.offset = choose_offset(fit.low, fit.high);
            return fit;
        }
    }

    struct clock_fit fit = {.evidence = EVIDENCE_NONE};
    if (init->calls > 0 && init->low <= -init->negated_high) {
        /* Ranks enter MPI_Init far apart, but leave it nearly together. */
        fit = unfitted(EVIDENCE_MPI_INIT, init);
        if (fit.low > 0 || fit.high < 0)
            fit.offset = LESSER(init->leave_gap, fit.high);
    }
    fit.contradicted = collectives->calls > 0;
    return fit;
}

int64_t clock_shared_start(int64_t wall, int64_t system, int64_t other_wall, int64_t other_system)
{
    int64_t shared = other_wall + (system - other_system);
    return llabs(shared - wall) <= SAME_BOOT_NS ? shared : wall;
}
