/* Long loops call pulse() often, so that they can be interrupted and progress can be shown. */
#ifndef NSYS2PRV_BASE_PULSE_H
#define NSYS2PRV_BASE_PULSE_H

#include "base/error.h"

/* Turns SIGINT, SIGTERM and SIGHUP into a failure of pulse(), which leads to an orderly clean-up.
 * Turns a file size limit into an ordinary write error. */
void pulse_catch_signals(void);

/* A signal that has not come yet will be ignored. */
void pulse_stop_heeding_signals(void);

/* Fails if a signal has come. Any thread may ask. */
MUST_CHECK int pulse_check_signal(struct error *error);

/* From this time of seconds_now() on, pulse() fails with STATUS_CALLED_OFF. 0 is never. */
void pulse_set_deadline(double seconds);

/* A function that pulse() calls. Listeners leave in the reverse order of their coming. */
struct listener {
    void (*hear)(void *context);
    void *context;
    struct listener *earlier;
};
void pulse_add_listener(struct listener *listener);
void pulse_remove_listener(const struct listener *listener);

MUST_CHECK int pulse(struct error *error);

/* Calls the listeners alone, for a loop that must not be left. */
void pulse_idle(void);

/* A monotonic clock and a sleep, for pacing. Nothing in a trace depends on them. */
double seconds_now(void);
void sleep_for(double seconds);

#endif
