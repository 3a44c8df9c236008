/* CUPTI converts a GPU's times to the host's clock, and on some machines is wrong by minutes. */
#include "nvprof/steps.h"

enum {
    USUAL_DELAY_NS = 10000,       /* from the start of a launch to its work, on an idle GPU */
    TOLERANCE_NS = 100000,        /* a right clock is better than this */
    LONGEST_WAIT_NS = 1000000000, /* that all of a device's work may spend behind others' */
    MOST_DEVICES = 1024,
};

/* The least times from the start and from the end of a call to the start of its work. */
struct lag {
    int64_t device, from_start, from_end;
};

typedef ARRAY(struct lag) lags;

#define IS_TIMED "is_time(own.start) AND is_time(own.end) AND own.start <= own.end"

/* The rows of a table of work, each with its call. */
#define LAUNCHES_IN(table)                                       \
    " FROM nvprof." table " AS own NOT INDEXED CROSS JOIN calls" \
    " WHERE calls.id = correlationId AND " IS_TIMED

/* A table with a key takes the place of an index, for which SQLite would sort in $TMPDIR. */
static void gather_calls(struct exporter *exporter)
{
    static const char *const TABLES[] = {CUPTI "RUNTIME", CUPTI "DRIVER"};
    exporter_run(exporter, "CREATE TABLE calls (id INTEGER PRIMARY KEY, start, end)");
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        if (exporter_has_rows(exporter, TABLES[i]))
            exporter_run(exporter,
                         "INSERT OR IGNORE INTO calls SELECT correlationId, start, end"
                         " FROM nvprof.%s AS own NOT INDEXED"
                         " WHERE typeof(correlationId) = 'integer' AND correlationId != 0"
                         " AND " IS_TIMED,
                         TABLES[i]);
    }
}

static void note_launch(void *context, cells *row)
{
    lags *all = context;
    struct lag lag = {cell_integer(row, 0), cell_integer(row, 1), cell_integer(row, 2)};
    for (size_t i = 0; i < all->count; i++) {
        struct lag *least = &all->items[i];
        if (least->device == lag.device) {
            least->from_start = LESSER(least->from_start, lag.from_start);
            least->from_end = LESSER(least->from_end, lag.from_end);
            return;
        }
    }
    if (all->count < MOST_DEVICES)
        array_push(all, lag);
}

/* The longest that work seems to run on after a wait for it has returned; or NO_TIME. */
static int64_t overrun_of(struct exporter *exporter, int64_t device)
{
    enum { FOR_STREAM = 3, FOR_CONTEXT = 4 };
    if (!exporter_has_rows(exporter, CUPTI "SYNCHRONIZATION"))
        return NO_TIME;
    exporter_run(exporter,
                 "CREATE TABLE work (id INTEGER PRIMARY KEY, context, stream, launched, end)");
    for (const char *const *table = NVPROF_WORK_TABLES; *table != NULL; table++) {
        if (exporter_has_rows(exporter, *table))
            exporter_run(exporter,
                         "INSERT OR IGNORE INTO work"
                         " SELECT calls.id, contextId, streamId, calls.end, own.end" LAUNCHES_IN(
                             "%s") " AND deviceId = %lld",
                         *table, (long long)device);
    }
    int64_t overrun = exporter_integer(
        exporter, NO_TIME,
        "SELECT max(work.end - own.end) FROM nvprof." CUPTI "SYNCHRONIZATION AS own CROSS JOIN work"
        " WHERE work.id = (SELECT max(id) FROM work WHERE id < own.correlationId)"
        " AND launched <= own.start AND context = contextId"
        " AND (type = %d OR type = %d AND stream = streamId) AND " IS_TIMED,
        FOR_CONTEXT, FOR_STREAM);
    exporter_run(exporter, "DROP TABLE work");
    return overrun;
}

/* Late work may only have queued behind another process's, so it needs more proof than early. */
static bool is_on_wrong_clock(struct exporter *exporter, struct lag least)
{
    if (least.from_end <= TOLERANCE_NS)
        return least.from_start < 0;
    int64_t overrun = overrun_of(exporter, least.device);
    return overrun != NO_TIME ? overrun > TOLERANCE_NS : least.from_end > LONGEST_WAIT_NS;
}

void nvprof_find_gpu_shifts(struct exporter *exporter)
{
    lags all = {0};
    gather_calls(exporter);
    for (const char *const *table = NVPROF_WORK_TABLES; *table != NULL; table++) {
        if (exporter_has_rows(exporter, *table))
            exporter_visit(
                exporter, note_launch, &all,
                "SELECT deviceId, own.start - calls.start, own.start - calls.end" LAUNCHES_IN("%s"),
                *table);
    }
    for (size_t i = 0; i < all.count; i++) {
        struct lag least = all.items[i];
        if (is_on_wrong_clock(exporter, least))
            array_push(&exporter->findings.gpu_shifts,
                       (struct gpu_shift){least.device, USUAL_DELAY_NS - least.from_start});
    }
    exporter_run(exporter, "DROP TABLE calls");
    array_free(&all);
}
