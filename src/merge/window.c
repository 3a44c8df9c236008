#include "merge/window.h"

/* Each batch opens its file again, so tiny ones would be slow. */
enum { SMALLEST_BATCH = 16 * 1024 };

enum {
    /* A larger window only leaves the processor's cache, and takes fresh pages. */
    LARGEST_WINDOW = 4 * 1024 * 1024,
    /* The rest of the memory is for reading ahead, and for the records received and their text. */
    WINDOWS_IN_MEMORY = 8,
};

static struct key head_key(const struct job *job, const struct source *source)
{
    const struct record *head = stream_record(&source->reader);
    if (source->report == NULL)
        return (struct key){head->time, head->source};
    return (struct key){job_trace_time(job, source->report, head->time), source->number};
}

int window_open(struct window *window, struct job *job, struct measures *measures, size_t memory,
                size_t fewest_records, struct error *error)
{
    size_t part = memory / WINDOWS_IN_MEMORY;
    *window = (struct window){
        .job = job, .capacity = LESSER(part, LARGEST_WINDOW), .fewest_records = fewest_records};
    const char *made_here[] = {job->message_path, job->state_path};
    for (size_t i = 0; i < COUNT_OF(made_here); i++) {
        if (made_here[i] != NULL)
            array_push(&window->sources,
                       (struct source){.path = made_here[i], .number = STREAM_ARROWS});
    }
    for (uint32_t i = 0; i < job->reports.count * STREAM_COUNT; i++) {
        struct job_report *member = &job->reports.items[i / STREAM_COUNT];
        if (member->stage_path != NULL)
            array_push(&window->sources,
                       (struct source){.report = member, .path = member->stage_path, .number = i});
    }

    for (size_t i = 0; i < window->sources.count; i++) {
        struct source *source = &window->sources.items[i];
        enum stage_stream stream = source->number % STREAM_COUNT;
        if (source->report != NULL && job->is_cut)
            sieve_init(&source->sieve, job, source->report);
        if (source->report != NULL && stream == STREAM_EVENTS &&
            meter_open(&source->meter, measures, source->report, error) < 0)
            return -1;
        size_t share = part / window->sources.count;
        if (stream_open(&source->reader, source->path, stream,
                        LESSER(GREATER(share, SMALLEST_BATCH), STREAM_LARGEST_BATCH), error) < 0)
            return -1;
        window->total += (int64_t)source->reader.length;
        if (stream_record(&source->reader) != NULL)
            heap_push(&window->heads, head_key(job, source), i);
    }
    return 0;
}

static void renumber_values(const struct job *job, const struct job_report *member,
                            const struct record *staged, int64_t *values)
{
    if (staged->kind == RECORD_ARROW) {
        values[ARROW_RECEIVER] = member->row_of[values[ARROW_RECEIVER]];
        return;
    }
    const uint32_t *types = member->report.catalog.layouts.items[staged->layout].types;
    for (size_t i = 0; i < staged->value_count; i++)
        values[i] = job_value_of(job, member, types[i], values[i]);
}

static void take_record(struct window *window, struct source *source, struct key key)
{
    struct job_report *member = source->report;
    const struct record *staged = stream_record(&source->reader);
    array_push(&window->offsets, window->records.size);

    struct record *record = buffer_extend(&window->records, record_size(staged));
    *record = *staged;
    record->time = key.major;
    record->source = (uint32_t)key.minor;
    int64_t *values = (int64_t *)(record + 1);
    for (size_t i = 0; i < staged->value_count; i++)
        values[i] = stream_values(&source->reader)[i];
    if (member == NULL)
        return;

    if (staged->kind == RECORD_ARROW || staged->kind == RECORD_BEGIN)
        record->partner = job_trace_time(window->job, member, staged->partner);
    if (staged->kind == RECORD_BEGIN)
        meter_take(&source->meter, staged, (struct span){record->time, record->partner});
    record->row = member->row_of[staged->row];
    record->layout = staged->kind == RECORD_ARROW ? 0 : member->layout_of[staged->layout];
    renumber_values(window->job, member, staged, values);
    if (staged->kind == RECORD_BEGIN && key.major == TRACE_START)
        member->clipped +=
            clock_map_unclipped(&member->clock, staged->time) < window->job->window.start;
}

static bool skip_if_repeated(const struct source *source)
{
    const struct record *staged = stream_record(&source->reader);
    if (source->report == NULL || staged->kind != RECORD_SAMPLE)
        return false;
    struct repeats *repeats = &source->report->repeats[staged->row];
    if (clock_map_apply(&source->report->clock, staged->time) > repeats->until)
        return false;
    repeats->samples++;
    repeats->values += staged->value_count;
    return true;
}

static bool skip_if_cut(struct source *source)
{
    if (source->sieve.job == NULL)
        return false;
    const struct record *staged = stream_record(&source->reader);
    enum cut_reason reason = sieve_judge(&source->sieve, staged, stream_values(&source->reader));
    if (reason != CUT_REASON_COUNT && staged->kind != RECORD_END) {
        const struct catalog *catalog = &source->report->report.catalog;
        source->report->cut[reason][staged->kind == RECORD_ARROW
                                        ? (size_t)PART_ARROWS
                                        : catalog_lead_type(catalog, staged->layout)->category]++;
    }
    return reason != CUT_REASON_COUNT;
}

static bool is_full(const struct window *window)
{
    return window->records.size >= window->capacity &&
           window->offsets.count >= window->fewest_records;
}

int window_fill(struct window *window)
{
    while (!is_full(window) && window_has_more(window)) {
        struct source *source = &window->sources.items[heap_top(&window->heads)->index];
        if (skip_if_repeated(source) || skip_if_cut(source))
            window->skipped++;
        else
            take_record(window, source, heap_top(&window->heads)->key);
        if (stream_advance(&source->reader) < 0)
            return -1;
        if (stream_record(&source->reader) != NULL)
            heap_rekey_top(&window->heads, head_key(window->job, source));
        else
            heap_pop(&window->heads);
    }
    return 0;
}

size_t window_count_until(const struct window *window, struct key key)
{
    size_t low = 0;
    size_t high = window->offsets.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (key_compare(window_key(window, middle), key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void window_drop(struct window *window, size_t count)
{
    size_t bytes = window_offset(window, count);
    buffer_drop_front(&window->records, bytes);
    window->offsets.count -= count;
    for (size_t i = 0; i < window->offsets.count; i++)
        window->offsets.items[i] = window->offsets.items[i + count] - bytes;
}

void window_close(struct window *window)
{
    for (size_t i = 0; i < window->sources.count; i++) {
        stream_close(&window->sources.items[i].reader);
        sieve_free(&window->sources.items[i].sieve);
        meter_close(&window->sources.items[i].meter);
    }
    array_free(&window->sources);
    heap_free(&window->heads);
    array_free(&window->offsets);
    buffer_free(&window->records);
}
