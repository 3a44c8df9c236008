/* While ranks work apart, the failure of one soon calls off the work of all: their pulse() fails.
 * No other collective may be called between alarm_arm() and alarm_disarm(). */
#ifndef NSYS2PRV_PARALLEL_ALARM_H
#define NSYS2PRV_PARALLEL_ALARM_H

#include "base/pulse.h"
#include "parallel/team.h"

struct alarm {
    const struct team *team;
    struct listener listener;
    bool has_spoken;
    int heard;    /* by the leader: how many ranks have spoken */
    bool decided; /* the verdict is on its way */
    bool heeded;
    double grace; /* the verdict: for how many seconds work may go on; negative for ever */
    MPI_Request verdict;
};

/* Collective. */
void alarm_arm(struct alarm *alarm, const struct team *team);

/* Gives all ranks this many seconds more. The first call that the leader hears of counts. */
void alarm_raise(struct alarm *alarm, double grace);

/* Collective. A failure that was only the alarm's doing is cleared. */
void alarm_disarm(struct alarm *alarm, struct error *error);

#endif
