#include "base/pulse.h"

#include "base/memory.h"

#include <signal.h>
#include <string.h>
#include <time.h>

static volatile sig_atomic_t caught_signal;
static bool heeding_signals = true;
static void (*current_listener)(void *context);
static void *listener_context;

static void note_signal(int number)
{
    caught_signal = number;
}

void pulse_catch_signals(void)
{
    static const int STOPPING[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction note = {.sa_handler = note_signal,
                             .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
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
    heeding_signals = false;
}

void pulse_listen(void (*listener)(void *context), void *context)
{
    current_listener = listener;
    listener_context = context;
}

void pulse_idle(void)
{
    if (current_listener != NULL)
        current_listener(listener_context);
}

int pulse(struct error *error)
{
    pulse_idle();
    if (caught_signal != 0 && heeding_signals)
        return fail(error, STATUS_INTERRUPTED,
                    "stopped by a signal (%s). No trace was written or replaced.",
                    strsignal(caught_signal));
    return 0;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
