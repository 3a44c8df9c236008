#include "parallel/progress.h"

#include "base/pulse.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TAG_PIECE_DONE = 1 };

static const double QUIET_SECONDS = 2;
static const double TERMINAL_SECONDS = 0.2;
static const double LOG_SECONDS = 5;
static const char CLEAR_LINE[] = "\r\033[K";

static void count_arrivals(struct progress *progress)
{
    for (int arrived = 1; arrived;) {
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_PIECE_DONE, progress->team->communicator, &arrived, &status);
        if (arrived) {
            MPI_Recv(NULL, 0, MPI_BYTE, status.MPI_SOURCE, TAG_PIECE_DONE,
                     progress->team->communicator, MPI_STATUS_IGNORE);
            progress->done = ++progress->pieces;
        }
    }
}

static void refresh(void *context)
{
    struct progress *progress = context;
    count_arrivals(progress);
    double now = seconds_now();
    if (now < progress->next_due || progress->activity == NULL)
        return;

    /* In a log, lines thin out as the run goes on. */
    double elapsed = now - progress->started;
    progress->next_due =
        now + (progress->on_terminal ? TERMINAL_SECONDS : GREATER(LOG_SECONDS, elapsed / 10));
    progress->line_open = progress->on_terminal;
    fprintf(stderr, "%s[%4.0f s] %s: %" PRId64 " of %" PRId64 " %s%s",
            progress->on_terminal ? CLEAR_LINE : "", elapsed, progress->activity, progress->done,
            progress->total, progress->unit, progress->on_terminal ? "" : "\n");
}

void progress_start(struct progress *progress, const struct team *team)
{
    double now = seconds_now();
    *progress = (struct progress){.team = team,
                                  .on_terminal = isatty(STDERR_FILENO),
                                  .started = now,
                                  .next_due = now + QUIET_SECONDS};
    if (team_leads(team))
        pulse_listen(refresh, progress);
}

void progress_phase(struct progress *progress, const char *activity, int64_t total,
                    const char *unit)
{
    progress->activity = activity;
    progress->unit = unit;
    progress->total = total;
    progress->done = 0;
}

void progress_set(struct progress *progress, int64_t done)
{
    progress->done = done;
    pulse_idle();
}

void progress_count_one(struct progress *progress)
{
    if (team_leads(progress->team)) {
        progress_set(progress, ++progress->pieces);
        return;
    }
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_BYTE, 0, TAG_PIECE_DONE, progress->team->communicator, &request);
    team_wait(&request);
}

void progress_await(struct progress *progress)
{
    enum { NAP_NS = 1000000 };
    while (team_leads(progress->team) && progress->pieces < progress->total) {
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        refresh(progress);
    }
}

void progress_stop(struct progress *progress)
{
    pulse_listen(NULL, NULL);
    if (progress->line_open)
        fputs(CLEAR_LINE, stderr);
    progress->line_open = false;
}
