#include "stage/timeline.h"

struct waiting_interval {
    struct placement place;
    struct link link;
    enum overlap_rule rule;
    uint32_t tally;
    int64_t values[];
};

/* The pass through the intervals, in order of start. */
struct sweep {
    struct report *report;
    struct stage_writer *stage;
    int64_t recording_end;
    struct lanes lanes;
    struct arrows arrows;
    struct heap ends; /* of the open intervals; an index is a lane */
    int64_t begun;
};

void timeline_init(struct timeline *timeline, struct report *report, struct scratch scratch,
                   struct error *error)
{
    *timeline = (struct timeline){.report = report,
                                  .scratch = scratch,
                                  .error = error,
                                  .intervals = sorter_create(scratch, "intervals", error)};
}

/* At one start, outer intervals come first. Those of no length come before them all, where their
 * closing 0 hides nothing. */
static struct key begin_order(struct span span)
{
    return (struct key){span.start, span.end == span.start ? INT64_MIN : -span.end};
}

int timeline_add(struct timeline *timeline, const struct interval *interval)
{
    struct span span = interval->span;
    size_t count = interval->pair_count;
    struct waiting_interval *waiting = sorter_add(timeline->intervals, begin_order(span),
                                                  sizeof *waiting + count * sizeof(int64_t));
    if (waiting == NULL)
        return -1;

    array_reserve(&timeline->layout, count);
    for (size_t i = 0; i < count; i++) {
        timeline->layout.items[i] = interval->pairs[i].type;
        waiting->values[i] = interval->pairs[i].value;
    }
    uint32_t layout = catalog_add_layout(&timeline->report->catalog, timeline->layout.items, count);
    waiting->place = (struct placement){span.start, span.end, interval->row, layout};
    waiting->link = interval->link;
    waiting->rule = interval->rule;
    waiting->tally = interval->tally;

    int64_t last_known = span.end == UNENDED ? span.start : span.end;
    timeline->latest_time = GREATER(timeline->latest_time, last_known);
    return 0;
}

static int end_all_until(struct sweep *sweep, int64_t time)
{
    while (heap_top(&sweep->ends) != NULL && heap_top(&sweep->ends)->key.major <= time) {
        struct placement ended =
            lanes_close(&sweep->lanes, (uint32_t)heap_top(&sweep->ends)->index);
        heap_pop(&sweep->ends);
        sweep->report->last_time = ended.end;

        struct record record = {.time = ended.end,
                                .partner = ended.start,
                                .row = ended.row,
                                .layout = ended.layout,
                                .kind = RECORD_END};
        if (stage_append(sweep->stage, STREAM_EVENTS, &record, NULL) < 0)
            return -1;
    }
    return 0;
}

static void account(struct report *report, const struct waiting_interval *waiting)
{
    struct tally *tally = &report->tallies.items[waiting->tally];
    tally->written++;
    tally->unended += waiting->place.end == UNENDED;
    report->events[catalog_lead_type(&report->catalog, waiting->place.layout)->category]++;

    uint64_t digest = hash_word((uint64_t)report->digest, (uint64_t)waiting->place.start);
    report->digest = (int64_t)hash_word(digest, (uint64_t)waiting->place.end);
}

static int begin_interval(void *context, const void *item)
{
    struct sweep *sweep = context;
    const struct waiting_interval *waiting = item;
    struct placement place = waiting->place;
    if (place.end == UNENDED)
        place.end = sweep->recording_end;
    if (end_all_until(sweep, place.start) < 0)
        return -1;

    /* Of those that end together, the last to begin ends first. */
    uint32_t lane_number = lanes_open(&sweep->lanes, &place, waiting->rule);
    heap_push(&sweep->ends, (struct key){place.end, -++sweep->begun}, lane_number);
    account(sweep->report, waiting);

    struct record record = {.time = place.start,
                            .partner = place.end,
                            .row = place.row,
                            .layout = place.layout,
                            .kind = RECORD_BEGIN,
                            .value_count =
                                (uint16_t)sweep->report->catalog.layouts.items[place.layout].count};
    if (stage_append(sweep->stage, STREAM_EVENTS, &record, waiting->values) < 0)
        return -1;
    return arrows_add(&sweep->arrows, &waiting->link, place.row, place.start);
}

int timeline_stage(struct timeline *timeline, int64_t recording_end, struct stage_writer *stage)
{
    struct sweep sweep = {.report = timeline->report,
                          .stage = stage,
                          .recording_end = GREATER(recording_end, timeline->latest_time),
                          .lanes = {.report = timeline->report}};
    arrows_init(&sweep.arrows, timeline->report, timeline->scratch, timeline->error);

    bool swept = sorter_drain(timeline->intervals, begin_interval, &sweep) == 0 &&
                 end_all_until(&sweep, INT64_MAX) == 0;
    sorter_destroy(timeline->intervals); /* its memory goes to the arrows */
    timeline->intervals = NULL;
    int result = swept ? arrows_stage(&sweep.arrows, stage) : -1;

    arrows_free(&sweep.arrows);
    heap_free(&sweep.ends);
    lanes_free(&sweep.lanes);
    return result;
}

void timeline_free(struct timeline *timeline)
{
    sorter_destroy(timeline->intervals);
    array_free(&timeline->layout);
}
