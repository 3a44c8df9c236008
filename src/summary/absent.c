#include "summary/absent.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NAMED = 10 };

/* Only MPI records the size of the job. Otherwise ranks beyond the last are not missed. */
static int64_t rank_count(const struct job *job)
{
    int64_t count = 0;
    for (size_t i = 0; i < job->tasks.count; i++) {
        const struct task *task = &job->tasks.items[i];
        if (task->rank != NO_RANK)
            count = GREATER(GREATER(count, task->rank + 1),
                            job->reports.items[task->report].report.world_size);
    }
    return count;
}

int64_t absent_list_ranks(const struct job *job, size_t most_runs, struct buffer *out)
{
    int64_t missing = 0;
    int64_t next = 0;
    size_t runs = 0;
    /* Tasks with a rank come first, in its order. */
    for (size_t i = 0, ended = false; !ended; i++) {
        ended = i == job->tasks.count || job->tasks.items[i].rank == NO_RANK;
        int64_t present = ended ? rank_count(job) : job->tasks.items[i].rank;
        if (present > next && ++runs <= most_runs) {
            buffer_printf(out, "%s%" PRId64, runs > 1 ? "," : "", next);
            if (present > next + 1)
                buffer_printf(out, "-%" PRId64, present - 1);
        }
        missing += GREATER(present - next, 0);
        next = present + 1;
    }
    if (runs > most_runs)
        buffer_printf(out, " and more");
    return missing;
}

void absent_format_warnings(const struct job *job, struct buffer *lines)
{
    size_t skipped = job->remarks->bad.count;
    for (size_t i = 0; i < LESSER(skipped, MOST_NAMED); i++)
        buffer_printf(lines, "skipped %s: %s\n", job->remarks->bad.items[i].path,
                      job->remarks->bad.items[i].cause);
    if (skipped > MOST_NAMED)
        buffer_printf(lines, "skipped %zu more inputs; the summary lists them.\n",
                      skipped - MOST_NAMED);

    struct buffer ranks = {0};
    int64_t missing = absent_list_ranks(job, MOST_NAMED, &ranks);
    if (missing > 0)
        buffer_printf(lines,
                      "no report holds rank%s %s. The other ranks keep their numbers in the labels "
                      "of the tasks.\n",
                      missing > 1 ? "s" : "", buffer_string(&ranks));
    buffer_free(&ranks);
}
