/* Several reports can sample one device at once. Each stretch of time is taken from one of them. */
#include "job/steps.h"

struct stretch {
    uint32_t row, report; /* the job's */
    int64_t first, last;
    struct repeats *repeats;
};

static int compare_stretches(const void *first, const void *second)
{
    const struct stretch *a = first;
    const struct stretch *b = second;
    if (a->row != b->row)
        return COMPARE(a->row, b->row);
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->report, b->report);
}

void job_find_repeated_samples(struct job *job)
{
    ARRAY(struct stretch) stretches = {0};
    for (uint32_t i = 0; i < job->reports.count; i++) {
        struct job_report *member = &job->reports.items[i];
        free(member->repeats);
        member->repeats = memory_zeroed(member->report.rows.count, sizeof *member->repeats);
        for (size_t j = 0; j < member->report.samplings.count; j++) {
            const struct sampling *sampling = &member->report.samplings.items[j];
            array_push(&stretches,
                       (struct stretch){member->row_of[sampling->row], i,
                                        clock_map_apply(&member->clock, sampling->first),
                                        clock_map_apply(&member->clock, sampling->last),
                                        &member->repeats[sampling->row]});
        }
    }
    array_sort(&stretches, compare_stretches);

    for (size_t i = 1; i < stretches.count; i++) {
        const struct stretch *before = &stretches.items[i - 1];
        if (stretches.items[i].row == before->row)
            stretches.items[i].repeats->until = GREATER(before->last, before->repeats->until);
    }
    array_free(&stretches);
}

void job_discount_repeated_samples(struct job *job)
{
    for (size_t i = 0; i < job->reports.count; i++) {
        struct report *report = &job->reports.items[i].report;
        for (size_t j = 0; j < report->samplings.count; j++) {
            const struct sampling *sampling = &report->samplings.items[j];
            const struct repeats *repeats = &job->reports.items[i].repeats[sampling->row];
            struct tally *tally = &report->tallies.items[sampling->tally];
            tally->written -= repeats->values;
            tally->left_out[REASON_SAMPLED_TWICE] += repeats->values;
            report->events[sampling->category] -= repeats->samples;
        }
    }
}
