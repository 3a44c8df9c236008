#include "base/pulse.h"

#include "base/memory.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { NO_SIGNAL = 0, NOT_HEEDING = -1 };

static atomic_int caught_signal;
static double deadline;
static struct listener *latest_listener;

/* The first to come stays. */
static void note_signal(int number)
{
    int expected = NO_SIGNAL;
    atomic_compare_exchange_strong(&caught_signal, &expected, number);
}

void pulse_catch_signals(void)
{
    static const int STOPPING[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction note = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(STOPPING); i++) {
        struct sigaction inherited;
        bool ignored = /* as under nohup */
            sigaction(STOPPING[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN;
        if (!ignored)
            sigaction(STOPPING[i], &note, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

void pulse_stop_heeding_signals(void)
{
    note_signal(NOT_HEEDING);
}

int pulse_check_signal(struct error *error)
{
    int number = caught_signal;
    if (number == NO_SIGNAL || number == NOT_HEEDING)
        return 0;
    return fail(error, STATUS_INTERRUPTED,
                "stopped by a signal (%s). No trace was written or replaced.%s", strsignal(number),
                number == SIGTERM ? " If the job's time ran out, ask for more; with --keep-stages, "
                                    "the next job goes on where this one stopped."
                                  : "");
}

void pulse_set_deadline(double seconds)
{
    deadline = seconds;
}

void pulse_add_listener(struct listener *listener)
{
    listener->earlier = latest_listener;
    latest_listener = listener;
}

void pulse_remove_listener(const struct listener *listener)
{
    if (latest_listener == listener)
        latest_listener = listener->earlier;
}

void pulse_idle(void)
{
    for (const struct listener *at = latest_listener; at != NULL; at = at->earlier)
        at->hear(at->context);
}

int pulse(struct error *error)
{
    pulse_idle();
    if (pulse_check_signal(error) < 0)
        return -1;
    if (deadline > 0 && seconds_now() >= deadline)
        return fail(error, STATUS_CALLED_OFF, "called off");
    return 0;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void sleep_for(double seconds)
{
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}
