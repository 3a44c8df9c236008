#include "report/report.h"

#include "base/text.h"

void report_init(struct report *report)
{
    *report = (struct report){.wall_start = NO_TIME, .system_start = NO_TIME};
    catalog_init(&report->catalog);
}

uint32_t report_add_process(struct report *report, int64_t id)
{
    uint32_t index = dictionary_add(&report->process_keys, &id, sizeof id);
    if (index == report->processes.count)
        array_push(&report->processes, (struct process){id, NO_RANK});
    return index;
}

uint32_t report_add_row(struct report *report, struct row row)
{
    uint32_t index = dictionary_add(&report->row_keys, &row, sizeof row);
    if (index == report->rows.count)
        array_push(&report->rows, row);
    return index;
}

static char *clean_or_empty(const char *text)
{
    return text_clean(text != NULL ? text : "");
}

uint32_t report_add_gpu(struct report *report, int64_t index, const char *uuid, const char *bus,
                        const char *name)
{
    array_push(&report->gpus, (struct gpu){.index = index,
                                           .uuid = clean_or_empty(uuid),
                                           .bus = clean_or_empty(bus),
                                           .name = clean_or_empty(name)});
    return (uint32_t)report->gpus.count - 1;
}

uint32_t report_add_tally(struct report *report, const char *table)
{
    array_push(&report->tallies, (struct tally){.table = clean_or_empty(table)});
    return (uint32_t)report->tallies.count - 1;
}

int64_t report_event_count(const struct report *report)
{
    int64_t count = 0;
    for (size_t i = 0; i < CATEGORY_COUNT; i++)
        count += report->events[i];
    return count;
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < report->gpus.count; i++) {
        free(report->gpus.items[i].uuid);
        free(report->gpus.items[i].bus);
        free(report->gpus.items[i].name);
    }
    for (size_t i = 0; i < report->tallies.count; i++)
        free(report->tallies.items[i].table);
    free(report->host);
    array_free(&report->processes);
    array_free(&report->gpus);
    array_free(&report->rows);
    array_free(&report->tallies);
    catalog_free(&report->catalog);
    dictionary_free(&report->process_keys);
    dictionary_free(&report->row_keys);
}
