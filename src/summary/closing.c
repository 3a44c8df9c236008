#include "summary/closing.h"

#include "summary/summary.h"
#include "summary/untranslated.h"

#include <inttypes.h>

static void put_grouped(struct buffer *out, int64_t number)
{
    int64_t scale = 1;
    while (number / scale >= 1000)
        scale *= 1000;
    buffer_printf(out, "%" PRId64, number / scale);
    for (; scale > 1; scale /= 1000)
        buffer_printf(out, ",%03" PRId64, number % scale / (scale / 1000));
}

static void put_count(struct buffer *out, size_t count, const char *noun)
{
    put_grouped(out, (int64_t)count);
    buffer_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

/* Three digits, in the first of the units, each 1000 times the last, that needs no more. */
static void put_scaled(struct buffer *out, int64_t amount, const char *const *units, size_t count)
{
    double value = (double)amount;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < count; unit++)
        value /= 1000;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    buffer_printf(out, "%.*f %s", decimals, value, units[unit]);
}

static void put_time(struct buffer *out, int64_t nanoseconds)
{
    static const char *const UNITS[] = {"ns", "us", "ms", "s"};
    put_scaled(out, nanoseconds, UNITS, COUNT_OF(UNITS));
}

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

static void put_clocks(struct buffer *out, const struct job *job)
{
    size_t unchecked = 0;
    int64_t largest_offset = 0;
    int64_t largest_doubt = 0;
    for (size_t i = 0; i < job->nodes.count; i++) {
        const struct clock_fit *fit = &job->nodes.items[i].clock;
        unchecked += fit->evidence == EVIDENCE_NONE;
        int64_t doubt = GREATER(llabs(fit->offset - fit->low), llabs(fit->high - fit->offset));
        largest_offset = GREATER(largest_offset, llabs(fit->offset));
        largest_doubt = GREATER(largest_doubt, doubt);
    }

    buffer_printf(out, "  Clocks:  ");
    if (unchecked + 1 == job->nodes.count) {
        buffer_printf(out, "wall clocks as recorded, with no MPI calls to check them by\n");
        return;
    }
    buffer_printf(out, "corrected by up to ");
    put_time(out, largest_offset);
    buffer_printf(out, " from MPI calls, give or take ");
    put_time(out, largest_doubt);
    if (unchecked > 0) {
        buffer_printf(out, "; ");
        put_count(out, unchecked, "host");
        buffer_printf(out, " left as recorded");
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
    static const char *const SIZE_UNITS[] = {"bytes", "kB", "MB", "GB", "TB"};
    buffer_printf(out, "%s %s (", outcome->written ? "Wrote" : "Would have written",
                  outcome->trace_path);
    put_scaled(out, outcome->trace_bytes, SIZE_UNITS, COUNT_OF(SIZE_UNITS));
    buffer_printf(out, ") from ");
    put_count(out, job->reports.count, "report");
    buffer_printf(out, " in %.1f s.\n", outcome->seconds);

    struct totals totals = summary_totals(job);
    put_job(out, job, &totals);
    put_events(out, &totals);
    if (job->nodes.count > 1)
        put_clocks(out, job);

    buffer_printf(out, "  Details: %s", outcome->summary_path);
    put_untranslated(out, job);
    buffer_printf(out, "\n");
}
