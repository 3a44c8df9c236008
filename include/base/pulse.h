/* Long loops call pulse() often, so that they can be interrupted and progress can be shown. */
#ifndef NSYS2PRV_BASE_PULSE_H
#define NSYS2PRV_BASE_PULSE_H

#include "base/error.h"

/* Turns the first SIGINT, SIGTERM or SIGHUP into a failure of pulse(), which leads to an orderly
 * clean-up; a second one kills. Turns a file size limit into an ordinary write error. */
void pulse_catch_signals(void);

/* From now on, pulse() does not fail. */
void pulse_stop_heeding_signals(void);

/* Sets the one function that pulse() calls, or none. */
void pulse_listen(void (*listener)(void *context), void *context);

MUST_CHECK int pulse(struct error *error);

/* Calls the listener alone, for a loop that must not be left. */
void pulse_idle(void);

/* A monotonic clock, for pacing. Nothing in a trace depends on it. */
double seconds_now(void);

#endif
