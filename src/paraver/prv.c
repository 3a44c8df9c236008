#include "paraver/prv.h"

#include <inttypes.h>

/* A colon and the digits of a 64-bit number. */
enum { FIELD_SIZE = 21, MOST_FIXED_FIELDS = 16 };

static void format_communicators(const struct job *job, struct buffer *out)
{
    buffer_printf(out, ",%" PRIu32, job->mpi_communicator_count);
    for (size_t i = 0; i < job->communicators.count; i++) {
        const struct job_communicator *own = &job->communicators.items[i];
        if (own->number == 0)
            continue;
        buffer_printf(out, "\nc:1:%" PRIu32 ":%" PRIu32, own->number, own->count);
        for (size_t j = own->first; j < own->first + own->count; j++)
            buffer_printf(out, ":%" PRIu32, job->memberships.items[j].task + 1);
    }
}

void prv_format_header(const struct job *job, struct buffer *out)
{
    /* The date is fixed, so that the same reports give the same bytes. */
    buffer_printf(out, "#Paraver (01/01/1970 at 00:00):%" PRId64 "_ns:%zu(", job->end_time,
                  job->nodes.count);
    for (size_t i = 0; i < job->nodes.count; i++)
        buffer_printf(out, "%s%" PRIu32, i > 0 ? "," : "", job->nodes.items[i].cpu_count);
    buffer_printf(out, "):1:%zu(", job->tasks.count);
    for (size_t i = 0; i < job->tasks.count; i++)
        buffer_printf(out, "%s%" PRIu32 ":%" PRIu32, i > 0 ? "," : "",
                      job->tasks.items[i].row_count, job->tasks.items[i].node + 1);
    buffer_printf(out, ")");
    if (job->mpi_communicator_count > 0 && (job->present & SET_OF(CATEGORY_MPI_CALLS)) != 0)
        format_communicators(job, out);
    buffer_printf(out, "\n");
}

/* Fields are unsigned, since other readers than Paraver take no sign. */
static char *put_field(char *at, int64_t value)
{
    char digits[FIELD_SIZE];
    size_t count = 0;
    uint64_t rest = (uint64_t)value;
    do {
        digits[count++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);

    *at++ = ':';
    while (count > 0)
        *at++ = digits[--count];
    return at;
}

static char *put_row(char *at, const struct job_row *row)
{
    enum { APPLICATION = 1 };
    at = put_field(at, row->cpu);
    at = put_field(at, APPLICATION);
    at = put_field(at, row->task + 1);
    return put_field(at, row->thread);
}

static char *put_event(char *at, const struct job *job, const struct record *record,
                       const struct layout *layout)
{
    *at++ = '2';
    at = put_row(at, &job->rows.items[record->row]);
    at = put_field(at, record->time);
    for (size_t i = 0; i < layout->count; i++) {
        at = put_field(at, job->catalog.types.items[layout->types[i]].number);
        at = put_field(at, record->kind != RECORD_END ? record_values(record)[i] : 0);
    }
    return at;
}

static char *put_arrow(char *at, const struct job *job, const struct record *record)
{
    const int64_t *values = record_values(record);
    bool is_message = record->kind == RECORD_MESSAGE;
    *at++ = '3';
    at = put_row(at, &job->rows.items[record->row]);
    at = put_field(put_field(at, record->time),
                   is_message ? values[MESSAGE_PHYSICAL_SEND] : record->time);
    at = put_row(at, &job->rows.items[values[ARROW_RECEIVER]]);
    at = put_field(put_field(at, is_message ? values[MESSAGE_LOGICAL_RECEIVE] : record->partner),
                   record->partner);
    at = put_field(at, values[ARROW_SIZE]);
    return put_field(at, values[ARROW_TAG]);
}

void prv_format_record(const struct job *job, const struct record *record, struct buffer *out)
{
    bool is_event = record->kind != RECORD_ARROW && record->kind != RECORD_MESSAGE;
    const struct layout *layout = is_event ? &job->catalog.layouts.items[record->layout] : NULL;
    size_t fields = MOST_FIXED_FIELDS + (layout != NULL ? 2 * layout->count : 0);
    char *line = buffer_reserve(out, fields * FIELD_SIZE);
    char *end =
        layout != NULL ? put_event(line, job, record, layout) : put_arrow(line, job, record);
    *end++ = '\n';
    out->size += (size_t)(end - line);
}
