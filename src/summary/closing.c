#include "summary/closing.h"

#include "summary/amounts.h"
#include "summary/summary.h"
#include "summary/untranslated.h"

static void put_job(struct buffer *out, const struct job *job, const struct totals *totals)
{
    buffer_printf(out, "  Job:     ");
    put_count(out, job->tasks.count, "task");
    buffer_printf(out, " on ");
    put_count(out, job->nodes.count, "host");
    buffer_printf(out, ", ");
    put_count(out, totals->gpus_used, "GPU");
    buffer_printf(out, ", ");
    put_time(out, job->end_time);
    buffer_printf(out, " long\n");
}

static void put_events(struct buffer *out, const struct totals *totals)
{
    const char *separator = "  Events:  ";
    for (size_t i = 0; i < CATEGORY_COUNT; i++) {
        if (totals->events[i] == 0)
            continue;
        buffer_printf(out, "%s", separator);
        put_count(out, (size_t)totals->events[i], CATEGORIES[i].noun);
        separator = ", ";
    }
    buffer_printf(out, "\n");
}

static void put_messages(struct buffer *out, const struct message_counts *counts)
{
    int64_t left_out = 0;
    size_t commonest = OUTCOME_DRAWN + 1;
    for (size_t i = commonest; i < OUTCOME_COUNT; i++) {
        left_out += counts->sends[i];
        commonest = counts->sends[i] > counts->sends[commonest] ? i : commonest;
    }
    if (left_out + counts->sends[OUTCOME_DRAWN] == 0)
        return;
    buffer_printf(out, "  MPI:     ");
    put_count(out, (size_t)counts->sends[OUTCOME_DRAWN], "message");
    buffer_printf(out, " drawn");
    if (left_out > 0) {
        buffer_printf(out, ", and ");
        put_grouped(out, left_out);
        buffer_printf(out, " left out (%s%s)", counts->sends[commonest] < left_out ? "mostly " : "",
                      OUTCOME_KEYS[commonest]);
    }
    buffer_printf(out, "\n");
}

static void put_clocks(struct buffer *out, const struct job *job)
{
    size_t unchecked = 0;
    size_t unbounded = 0;
    int64_t largest_offset = 0;
    int64_t largest_bound = NO_BOUND;
    for (size_t i = 0; i < job->nodes.count; i++) {
        const struct clock_fit *fit = &job->clocks[i];
        unchecked += fit->evidence == EVIDENCE_NONE;
        unbounded += fit->evidence < EVIDENCE_REFERENCE && fit->error_bound == NO_BOUND;
        largest_offset = GREATER(largest_offset, llabs(fit->offset));
        largest_bound = GREATER(largest_bound, fit->error_bound);
    }

    buffer_printf(out, "  Clocks:  ");
    if (job->choices->clock_mode != CLOCK_AUTO) {
        buffer_printf(out, "not corrected (--clock=%s)\n", CLOCK_MODES[job->choices->clock_mode]);
        return;
    }
    if (unchecked + 1 == job->nodes.count) {
        buffer_printf(out, "wall clocks as recorded, with no communication to check them by\n");
        return;
    }
    buffer_printf(out, "corrected by up to ");
    put_time(out, largest_offset);
    if (largest_bound != NO_BOUND) {
        buffer_printf(out, ", give or take ");
        put_time(out, largest_bound);
    }
    if (unchecked + unbounded > 0) {
        buffer_printf(out, "; ");
        put_count(out, unchecked + unbounded, "host");
        buffer_printf(out, " with too little evidence for a bound");
    }
    buffer_printf(out, "\n");
}

static void put_untranslated(struct buffer *out, const struct job *job)
{
    enum { MOST_NAMED = 2 };
    untranslated_tables tables = untranslated_list(job);
    for (size_t i = 0; i < LESSER(tables.count, MOST_NAMED); i++) {
        const struct untranslated_table *table = &tables.items[i];
        buffer_printf(out, "%s%s (", i == 0 ? ", which lists what is not translated: " : ", ",
                      table->contents != NULL ? table->contents : table->table);
        put_grouped(out, table->rows);
        buffer_printf(out, ")");
    }
    if (tables.count > MOST_NAMED)
        buffer_printf(out, " and more");
    array_free(&tables);
}

void closing_format(const struct job *job, const struct outcome *outcome, struct buffer *out)
{
    buffer_printf(out, "%s %s (", outcome->written ? "Wrote" : "Would have written",
                  outcome->trace_path);
    put_size(out, outcome->trace_bytes);
    buffer_printf(out, ") from ");
    put_count(out, job->reports.count, "report");
    buffer_printf(out, " in %.1f s.\n", outcome->seconds);

    struct totals totals = summary_totals(job);
    put_job(out, job, &totals);
    put_events(out, &totals);
    put_messages(out, &job->messages);
    if (job->nodes.count > 1)
        put_clocks(out, job);

    buffer_printf(out, "  Details: %s", outcome->summary_path);
    put_untranslated(out, job);
    buffer_printf(out, "\n");
}
