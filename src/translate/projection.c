#include "translate/projection.h"

#include "translate/host_calls.h"

/* A range, or a call. */
struct item {
    int64_t global_tid;
    struct span span;
    struct pair name; /* for a call, NO_INDEX and its correlation id */
};

/* Of one thread, in order of start. */
typedef ARRAY(struct item) open_ranges;

struct walk {
    struct launches *launches;
    struct dictionary thread_keys;
    ARRAY(open_ranges) threads;
    pair_list innermost;
};

void projection_init(struct projection *projection, struct translation *translation)
{
    *projection = (struct projection){.translation = translation};
    if (database_has_table(translation->database, "CUPTI_ACTIVITY_KIND_RUNTIME"))
        projection->sorted =
            sorter_create(translation->side_scratch, "projection", translation->error);
}

/* At one start, outer ranges come first and calls last. */
static int add_item(struct projection *projection, struct item item)
{
    struct key key = {item.span.start, item.name.type == NO_INDEX ? INT64_MAX : -item.span.end};
    return sorter_add_copy(projection->sorted, key, &item, sizeof item);
}

int projection_add_range(struct projection *projection, int64_t global_tid, struct span span,
                         struct pair name)
{
    if (projection->sorted == NULL || span.start == span.end)
        return 0;
    projection->has_ranges = true;
    return add_item(projection, (struct item){global_tid, span, name});
}

static int add_call(void *projection, const struct host_call *call)
{
    return add_item(projection,
                    (struct item){call->global_tid, call->span, {NO_INDEX, call->correlation}});
}

static void close_until(open_ranges *open, int64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        if (open->items[i].span.end > time)
            open->items[kept++] = open->items[i];
    }
    open->count = kept;
}

static int walk_to(void *context, const void *sorted)
{
    struct walk *walk = context;
    const struct item *item = sorted;
    uint32_t thread = dictionary_add(&walk->thread_keys, &item->global_tid, sizeof(int64_t));
    if (thread == walk->threads.count)
        array_push(&walk->threads, (open_ranges){0});
    open_ranges *open = &walk->threads.items[thread];
    close_until(open, item->span.start);
    if (item->name.type != NO_INDEX) {
        array_push(open, *item);
        return 0;
    }

    pair_list *innermost = &walk->innermost;
    innermost->count = 0;
    for (size_t i = open->count; i-- > 0;) {
        if (pairs_find(innermost->items, innermost->count, open->items[i].name.type) == NULL)
            array_push(innermost, open->items[i].name);
    }
    return launches_note(walk->launches, process_id_of(item->global_tid), item->name.value,
                         innermost);
}

int projection_note_launches(struct projection *projection)
{
    if (!projection->has_ranges)
        return 0;
    struct walk walk = {.launches = &projection->translation->launches};
    bool noted = host_calls_scan(projection->translation, NULL, add_call, projection) == 0 &&
                 sorter_drain(projection->sorted, walk_to, &walk) == 0;

    for (size_t i = 0; i < walk.threads.count; i++)
        array_free(&walk.threads.items[i]);
    array_free(&walk.threads);
    array_free(&walk.innermost);
    dictionary_free(&walk.thread_keys);
    return noted ? 0 : -1;
}

void projection_free(struct projection *projection)
{
    sorter_destroy(projection->sorted);
}
