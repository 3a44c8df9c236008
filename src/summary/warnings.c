#include "summary/warnings.h"

#include "base/text.h"
#include "paraver/row.h"

#include <inttypes.h>

static bool is_empty(const struct job *job, const struct job_report *member)
{
    (void)job;
    return report_event_count(&member->report) == 0;
}

static bool lacks_start(const struct job *job, const struct job_report *member)
{
    return job->reports.count > 1 && member->node != NO_INDEX && member->wall_start == NO_TIME;
}

static bool lost_rows(const struct job *job, const struct job_report *member)
{
    (void)job;
    for (size_t i = 0; i < member->report.tallies.count; i++) {
        for (size_t reason = 0; reason < REASON_COUNT; reason++) {
            if (REASONS[reason].is_loss && member->report.tallies.items[i].left_out[reason] > 0)
                return true;
        }
    }
    return false;
}

/* With one task, a wrong guess merges or splits nothing. */
static bool assumed_gpus(const struct job *job, const struct job_report *member)
{
    for (size_t i = 0; job->tasks.count > 1 && i < member->report.gpus.count; i++) {
        if (member->report.gpus.items[i].assumed)
            return true;
    }
    return false;
}

static const struct {
    bool (*applies)(const struct job *job, const struct job_report *member);
    const char *text;
} REPORT_WARNINGS[] = {
    {is_empty, "no CUDA, MPI or NVTX events."},
    {lacks_start,
     "no start time is recorded, so the events are placed from the start of the trace."},
    {lost_rows, "some rows could not be placed and were left out; the summary gives the reasons."},
    {assumed_gpus, "the export does not say which GPU each process used, so this is assumed from "
                   "device numbers."},
};

/* One line for all the reports that a warning applies to, since there may be thousands. */
static void format_report_warning(const struct job *job, size_t warning, struct buffer *lines)
{
    enum { MOST_NAMED = 3 };
    size_t count = 0;
    for (size_t i = 0; i < job->reports.count; i++) {
        const struct job_report *member = &job->reports.items[i];
        if (REPORT_WARNINGS[warning].applies(job, member) && ++count <= MOST_NAMED) {
            char *path = text_clean(member->path);
            buffer_printf(lines, "%s%s", count > 1 ? ", " : "", path);
            free(path);
        }
    }
    if (count > MOST_NAMED)
        buffer_printf(lines, " and %zu more", count - MOST_NAMED);
    if (count > 0)
        buffer_printf(lines, ": %s\n", REPORT_WARNINGS[warning].text);
}

void warnings_format(const struct job *job, struct buffer *lines)
{
    for (size_t i = 0; i < COUNT_OF(REPORT_WARNINGS); i++)
        format_report_warning(job, i, lines);

    size_t contradicted = 0;
    for (size_t i = 0; i < job->nodes.count; i++)
        contradicted += job->nodes.items[i].clock.contradicted;
    if (contradicted > 0)
        buffer_printf(lines,
                      "on %zu of %zu hosts the MPI collectives fit no clock offset, and were not "
                      "used for alignment. Check that the reports come from one run.\n",
                      contradicted, job->nodes.count);

    if (job->rows.count > PARAVER_MOST_ROWS)
        buffer_printf(lines,
                      "the trace has %zu rows, and Paraver shows only %d unless it is built with "
                      "--enable-extended-objects. Convert fewer reports at a time.\n",
                      job->rows.count, PARAVER_MOST_ROWS);
}
