/* Signs that the reports do not come from one run. */
#include "base/text.h"
#include "job/steps.h"

#include <inttypes.h>

/* No clock of a cluster is this wrong. */
static const int64_t LONGEST_GAP_NS = INT64_C(3600) * 1000000000;

int job_doubt_one_run(struct job *job, uint32_t report, uint32_t other, const char *sign,
                      struct error *error)
{
    if (job->mixture != NULL)
        return 0;
    char *text = format_string("%s and %s seem to come from different runs: %s.",
                               job->reports.items[LESSER(report, other)].path,
                               job->reports.items[GREATER(report, other)].path, sign);
    job->mixture = text_clean(text);
    free(text);
    if (job->choices->one_run)
        return 0;
    return fail(error, STATUS_INPUT,
                "%s Convert each run by itself, or add --one-run to join them all the same.",
                job->mixture);
}

static int check_world_sizes(struct job *job, struct error *error)
{
    uint32_t first = NO_INDEX;
    for (uint32_t i = 0; i < job->reports.count; i++) {
        int64_t size = job->reports.items[i].report.world_size;
        first = first == NO_INDEX && size > 1 ? i : first;
        if (size <= 1 || size == job->reports.items[first].report.world_size)
            continue;
        char *sign = format_string("one has %" PRId64 " MPI ranks, and the other %" PRId64,
                                   job->reports.items[first].report.world_size, size);
        int result = job_doubt_one_run(job, first, i, sign, error);
        free(sign);
        return result;
    }
    return 0;
}

/* On one host the clock is shared, and so cannot be to blame. */
static int check_lifetimes(struct job *job, struct error *error)
{
    struct extremes {
        int64_t last_init, first_end;
        uint32_t late_report, early_report;
    } *hosts = memory_zeroed(job->nodes.count, sizeof *hosts);
    for (size_t i = 0; i < job->nodes.count; i++)
        hosts[i] = (struct extremes){INT64_MIN, INT64_MAX, 0, 0};

    int result = 0;
    for (size_t i = 0; result == 0 && i < job->tasks.count; i++) {
        const struct task *task = &job->tasks.items[i];
        const struct job_report *member = &job->reports.items[task->report];
        struct extremes *host = &hosts[task->node];
        /* nvprof does not record the world's size. */
        bool may_have_peers = member->report.world_size > 1 || member->report.nvprof.is_nvprof;
        if (member->wall_start == NO_TIME || !may_have_peers)
            continue;
        if (mpi_record_has_init(task->mpi) &&
            member->wall_start + task->mpi->init.start > host->last_init) {
            host->last_init = member->wall_start + task->mpi->init.start;
            host->late_report = task->report;
        }
        if (task->mpi->has_finalize && member->wall_start + task->mpi->until < host->first_end) {
            host->first_end = member->wall_start + task->mpi->until;
            host->early_report = task->report;
        }
        if (host->first_end < host->last_init && host->early_report != host->late_report)
            result = job_doubt_one_run(
                job, host->early_report, host->late_report,
                "on their host, one left MPI_Finalize before the other entered MPI_Init", error);
    }
    free(hosts);
    return result;
}

static int check_gaps(struct job *job, struct error *error)
{
    struct heap starts = {0};
    for (size_t i = 0; i < job->reports.count; i++) {
        if (job->reports.items[i].wall_start != NO_TIME)
            heap_push(&starts, (struct key){job->reports.items[i].wall_start, 0}, i);
    }
    int result = 0;
    struct keyed latest = {{NO_TIME, 0}, 0};
    for (; result == 0 && heap_top(&starts) != NULL; heap_pop(&starts)) {
        struct keyed next = *heap_top(&starts);
        if (latest.key.major != NO_TIME && next.key.major - latest.key.major > LONGEST_GAP_NS)
            result = job_doubt_one_run(job, (uint32_t)latest.index, (uint32_t)next.index,
                                       "one ended over an hour before the other began", error);
        next.key.major += job->reports.items[next.index].report.last_time;
        latest = next.key.major > latest.key.major ? next : latest;
    }
    heap_free(&starts);
    return result;
}

int job_check_one_run(struct job *job, struct error *error)
{
    bool one = check_world_sizes(job, error) == 0 && check_lifetimes(job, error) == 0 &&
               check_gaps(job, error) == 0;
    return one ? 0 : -1;
}

static uint32_t report_on(const struct job *job, size_t node)
{
    return job->tasks.items[job->nodes.items[node].first_task].report;
}

int job_check_contradictions(struct job *job, struct error *error)
{
    enum { FEWEST = 8 };
    /* In captures that begin mid-run, it may be our pairing of their steps that is wrong. */
    for (size_t i = 0; i < job->memberships.count; i++) {
        if (!job->memberships.items[i].from_start)
            return 0;
    }
    for (size_t i = job->nodes.count - 1; i > 0; i--) {
        const struct clock_fit *fit = &job->clocks[i];
        if (fit->contradictions >= FEWEST && clock_fit_has_failed(fit))
            return job_doubt_one_run(
                job, report_on(job, 0), report_on(job, i),
                "no correction of the clocks makes their messages and collectives "
                "arrive after they begin",
                error);
    }
    return 0;
}
