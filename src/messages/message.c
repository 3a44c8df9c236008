#include "messages/message.h"

#include "stage/writer.h"

struct message_record {
    struct record record;
    int64_t values[MESSAGE_VALUE_COUNT];
};

static struct message_record record_of(const struct job *job, const struct message *message)
{
    const struct job_report *from = &job->reports.items[message->send.report];
    const struct job_report *to = &job->reports.items[message->receive.report];
    int64_t send_end =
        LESSER(message->send.physical, from->report.last_time); /* it may be UNENDED */
    return (struct message_record){
        .record = {.time = clock_map_apply(&from->clock, message->send.logical),
                   .partner = clock_map_apply(&to->clock, message->receive.physical),
                   .row = from->row_of[message->send.row],
                   .source = (uint32_t)job->reports.count * STREAM_COUNT + message->receive.report,
                   .kind = RECORD_MESSAGE,
                   .value_count = MESSAGE_VALUE_COUNT},
        .values = {[ARROW_RECEIVER] = to->row_of[message->receive.row],
                   [ARROW_SIZE] = GREATER(message->size, 0),
                   [ARROW_TAG] = message_tag(message->tag),
                   [MESSAGE_PHYSICAL_SEND] = clock_map_apply(&from->clock, send_end),
                   [MESSAGE_LOGICAL_RECEIVE] =
                       clock_map_apply(&to->clock, message->receive.logical)},
    };
}

/* Moves the message to the cut trace's times, and returns whether both its ends lie in that trace.
 */
static bool cut(const struct job *job, struct message_record *message)
{
    struct record *record = &message->record;
    int64_t *values = message->values;
    bool kept = job->rows.items[record->row].cpu != 0 &&
                job->rows.items[values[ARROW_RECEIVER]].cpu != 0 &&
                LESSER(record->time, record->partner) >= job->window.start &&
                record->time < job->window.end && record->partner <= job->window.end;
    record->time = job_cut_time(job, record->time);
    record->partner = job_cut_time(job, record->partner);
    values[MESSAGE_PHYSICAL_SEND] = job_cut_time(job, values[MESSAGE_PHYSICAL_SEND]);
    values[MESSAGE_LOGICAL_RECEIVE] = job_cut_time(job, values[MESSAGE_LOGICAL_RECEIVE]);
    return kept;
}

static int sort_messages(const struct job *job, struct shelf *messages, struct sorter *sorted,
                         struct message_counts *counts)
{
    for (size_t i = 0; i < shelf_count(messages); i++) {
        const struct message *message = shelf_read(messages, i);
        struct message_record item = record_of(job, message);
        bool backwards = item.record.partner < item.record.time;
        if (backwards && job->choices->clock_mode == CLOCK_AUTO) {
            counts->sends[OUTCOME_CONTRADICTION]++;
            continue;
        }
        if (!cut(job, &item)) {
            counts->sends[OUTCOME_CUT]++;
            continue;
        }
        counts->sends[OUTCOME_DRAWN]++;
        counts->drawn_by[message->basis]++;
        counts->backwards += backwards;
        if (sorter_add_copy(sorted, (struct key){item.record.time, item.record.source}, &item,
                            sizeof item) < 0)
            return -1;
    }
    return 0;
}

int messages_stage(const struct job *job, struct shelf *messages, const char *path,
                   struct scratch scratch, struct message_counts *counts, struct error *error)
{
    struct sorter *sorted = sorter_create(scratch, "messages", error);
    bool staged = sort_messages(job, messages, sorted, counts) == 0 && !failed(error) &&
                  stage_write_sorted(path, sorted, error) == 0;
    sorter_destroy(sorted);
    return staged ? 0 : -1;
}
