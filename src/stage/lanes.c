#include "stage/lanes.h"

#include <inttypes.h>

static track *track_of(struct lanes *lanes, const struct placement *interval,
                       enum overlap_rule rule)
{
    uint32_t lead_type = lanes->report->catalog.layouts.items[interval->layout].types[0];
    uint32_t key[] = {interval->row, rule == OVERLAP_STREAM ? NO_INDEX : lead_type};
    uint32_t index = dictionary_add(&lanes->track_keys, key, sizeof key);
    if (index == lanes->tracks.count)
        array_push(&lanes->tracks, (track){0});
    return &lanes->tracks.items[index];
}

static bool fits(const lane *open, const struct placement *interval, enum overlap_rule rule)
{
    return open->count == 0 ||
           (rule != OVERLAP_STREAM && interval->end <= open->items[open->count - 1].end);
}

static uint32_t further_row(struct report *report, uint32_t first_row, uint32_t depth)
{
    struct row row = report->rows.items[first_row];
    row.lane = depth;
    return report_add_row(report, row);
}

static uint32_t further_type(struct catalog *catalog, uint32_t first_type, uint32_t depth)
{
    struct event_type type = catalog->types.items[first_type];
    char *label = format_string("%s, overlap %" PRIu32, type.label, depth);
    type.label = label;
    type.number = 0;
    type.numbering = NUMBERING_RANGE_POOL;
    uint32_t index = catalog_add_type(catalog, &type);
    free(label);
    return index;
}

/* Details move too, or the end of one interval would clear those of the other. */
static uint32_t further_layout(struct catalog *catalog, uint32_t first_layout, uint32_t depth)
{
    struct layout first = catalog->layouts.items[first_layout];
    uint32_t *types = memory_zeroed(first.count, sizeof *types);
    for (size_t i = 0; i < first.count; i++)
        types[i] = further_type(catalog, first.types[i], depth);
    uint32_t layout = catalog_add_layout(catalog, types, first.count);
    free(types);
    return layout;
}

uint32_t lanes_open(struct lanes *lanes, struct placement *interval, enum overlap_rule rule)
{
    track *candidates = track_of(lanes, interval, rule);
    uint32_t depth = 0;
    while (depth < candidates->count &&
           !fits(&lanes->all.items[candidates->items[depth]], interval, rule))
        depth++;
    if (depth == candidates->count) {
        array_push(candidates, (uint32_t)lanes->all.count);
        array_push(&lanes->all, (lane){0});
    }

    if (depth > 0 && rule == OVERLAP_RANGE)
        interval->layout = further_layout(&lanes->report->catalog, interval->layout, depth);
    else if (depth > 0)
        interval->row = further_row(lanes->report, interval->row, depth);

    uint32_t number = candidates->items[depth];
    array_push(&lanes->all.items[number], *interval);
    return number;
}

struct placement lanes_close(struct lanes *lanes, uint32_t number)
{
    lane *open = &lanes->all.items[number];
    return open->items[--open->count];
}

void lanes_free(struct lanes *lanes)
{
    for (size_t i = 0; i < lanes->all.count; i++)
        array_free(&lanes->all.items[i]);
    for (size_t i = 0; i < lanes->tracks.count; i++)
        array_free(&lanes->tracks.items[i]);
    array_free(&lanes->all);
    array_free(&lanes->tracks);
    dictionary_free(&lanes->track_keys);
}
