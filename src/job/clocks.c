/* Where each report lies on the trace's time axis. */
#include "job/steps.h"

static bool has_both_clocks(const struct job_report *member)
{
    return member->node != NO_INDEX && member->report.wall_start != NO_TIME &&
           member->report.system_start != NO_TIME;
}

void job_share_host_clocks(struct job *job)
{
    struct start {
        int64_t wall, system;
    } *earliest = memory_zeroed(job->nodes.count, sizeof *earliest);

    for (size_t i = 0; i < job->reports.count; i++) {
        const struct job_report *member = &job->reports.items[i];
        if (has_both_clocks(member) && (earliest[member->node].wall == 0 ||
                                        member->report.wall_start < earliest[member->node].wall))
            earliest[member->node] =
                (struct start){member->report.wall_start, member->report.system_start};
    }
    for (size_t i = 0; i < job->reports.count; i++) {
        struct job_report *member = &job->reports.items[i];
        member->wall_start = member->node != NO_INDEX ? member->report.wall_start : NO_TIME;
        if (has_both_clocks(member))
            member->wall_start =
                clock_shared_start(member->report.wall_start, member->report.system_start,
                                   earliest[member->node].wall, earliest[member->node].system);
    }
    free(earliest);
}

static int64_t aligned_start(const struct job *job, const struct job_report *member)
{
    if (member->wall_start == NO_TIME)
        return NO_TIME;
    return member->wall_start + job->nodes.items[member->node].clock.offset;
}

void job_set_clocks(struct job *job)
{
    job->wall_origin = NO_TIME;
    for (size_t i = 0; i < job->reports.count; i++) {
        int64_t start = aligned_start(job, &job->reports.items[i]);
        if (start != NO_TIME && (job->wall_origin == NO_TIME || start < job->wall_origin))
            job->wall_origin = start;
    }

    job->end_time = TRACE_START;
    for (size_t i = 0; i < job->reports.count; i++) {
        struct job_report *member = &job->reports.items[i];
        int64_t start = aligned_start(job, member);
        member->clock = clock_map_delayed(start != NO_TIME ? start - job->wall_origin : 0);
        int64_t end = clock_map_apply(&member->clock, member->report.last_time);
        if (report_event_count(&member->report) > 0)
            job->end_time = GREATER(job->end_time, end);
    }
    job_find_repeated_samples(job);
}
