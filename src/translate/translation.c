#include "translate/translation.h"

#include "encoding/name.h"

struct counted_scan {
    struct translation *translation;
    const struct scan *scan;
    void *context;
};

void translation_init(struct translation *translation, struct database *database,
                      struct scratch scratch, struct error *error)
{
    *translation = (struct translation){
        .database = database, .error = error, .mpi_rows = sorter_create(scratch, "mpi", error)};
    report_init(&translation->report);
    timeline_init(&translation->timeline, &translation->report, scratch, error);
}

void translation_free(struct translation *translation)
{
    buffer_free(&translation->line);
    array_free(&translation->sync_points);
    sorter_destroy(translation->mpi_rows);
    timeline_free(&translation->timeline);
    dictionary_free(&translation->names);
    report_free(&translation->report);
}

static int count_and_visit(void *context, cells *row)
{
    struct counted_scan *counted = context;
    struct translation *translation = counted->translation;
    if (translation->tally == NO_INDEX)
        translation->tally = report_add_tally(&translation->report, counted->scan->table);
    translation->report.tallies.items[translation->tally].read++;
    return counted->scan->visit(counted->context, row);
}

int translation_scan(struct translation *translation, const struct scan *scan, void *context)
{
    struct scan counting = *scan;
    counting.visit = count_and_visit;
    translation->tally = NO_INDEX;
    return database_scan(translation->database, &counting,
                         &(struct counted_scan){translation, scan, context});
}

int translation_leave_out(struct translation *translation, enum reason reason)
{
    translation->report.tallies.items[translation->tally].left_out[reason]++;
    return 0;
}

bool translation_span(struct translation *translation, cells *row, enum unended_form form,
                      struct span *span)
{
    *span = (struct span){cell_integer_or(row, COLUMN_START, NO_TIME),
                          cell_integer_or(row, COLUMN_END, NO_TIME)};
    enum reason reason = REASON_INVALID_TIME;
    if (times_place(&translation->capture, form, span, &reason))
        return true;
    translation_leave_out(translation, reason);
    return false;
}

uint32_t translation_thread(struct translation *translation, int64_t global_tid)
{
    struct report *report = &translation->report;
    uint32_t process = report_add_process(report, process_id_of(global_tid));
    return report_add_row(report,
                          (struct row){ROW_THREAD, process, NO_INDEX, low_id_of(global_tid), 0});
}

struct pair translation_name(struct translation *translation, uint32_t type, uint32_t fixed_value,
                             const char *text)
{
    struct buffer *line = &translation->line;
    line->size = 0;
    /* Paraver drops an empty label. */
    name_append_line(line, translation->report.catalog.types.items[type].list, fixed_value,
                     *text != '\0' ? text : "(unnamed)");
    return (struct pair){type, dictionary_add(&translation->names, line->bytes, line->size)};
}
