/* From a report's clock to the trace's. A map never decreases, so it keeps a report's order. */
#ifndef NSYS2PRV_CLOCK_MAP_H
#define NSYS2PRV_CLOCK_MAP_H

#include <stdbool.h>
#include <stdint.h>

/* Paraver mishandles events at time 0. */
enum { TRACE_START = 1 };

struct clock_map {
    int64_t shift;
};

/* For a report whose capture began `delay` after the earliest. */
static inline struct clock_map clock_map_delayed(int64_t delay)
{
    return (struct clock_map){TRACE_START + delay};
}

/* Whether the time lies before the trace, and so is moved to its start. */
static inline bool clock_map_clips(const struct clock_map *map, int64_t time)
{
    return time + map->shift < TRACE_START;
}

static inline int64_t clock_map_apply(const struct clock_map *map, int64_t time)
{
    return clock_map_clips(map, time) ? TRACE_START : time + map->shift;
}

#endif
