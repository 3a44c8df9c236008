#include "translate/launches.h"

#include <string.h>

/* A note, or work. */
struct item {
    int64_t process_id, correlation;
    bool is_work;
    struct interval interval; /* of a note, only the count of pairs */
    struct pair pairs[];
};

struct join {
    int (*take)(void *context, const struct interval *work);
    void *context;
    int64_t process_id, correlation;
    pair_list noted, whole;
};

void launches_init(struct launches *launches, struct scratch scratch, struct error *error)
{
    *launches = (struct launches){.sorted = sorter_create(scratch, "notes", error)};
}

static int add_item(struct launches *launches, int64_t process_id, int64_t correlation,
                    bool is_work, const struct interval *interval)
{
    size_t size = interval->pair_count * sizeof(struct pair);
    struct item *item = sorter_add(
        launches->sorted, (struct key){correlation, 2 * process_id + is_work}, sizeof *item + size);
    if (item == NULL)
        return -1;
    *item = (struct item){process_id, correlation, is_work, *interval};
    memcpy(item->pairs, interval->pairs, size);
    return 0;
}

int launches_note(struct launches *launches, int64_t process_id, int64_t correlation,
                  const pair_list *details)
{
    if (correlation == 0 || details->count == 0)
        return 0;
    launches->has_notes = true;
    return add_item(launches, process_id, correlation, false,
                    &(struct interval){.pairs = details->items, .pair_count = details->count});
}

static void set_node(struct launches *launches, int64_t process_id, int64_t node,
                     struct node_note note)
{
    int64_t key[] = {process_id, node};
    if (dictionary_add(&launches->node_keys, key, sizeof key) == launches->nodes.count)
        array_push(&launches->nodes, note);
}

static struct node_note note_of(const struct launches *launches, int64_t process_id, int64_t node)
{
    int64_t key[] = {process_id, node};
    uint32_t index = dictionary_find(&launches->node_keys, key, sizeof key);
    return index != NO_INDEX ? launches->nodes.items[index] : (struct node_note){0, 0};
}

void launches_note_node(struct launches *launches, int64_t process_id, int64_t node,
                        const pair_list *details)
{
    set_node(launches, process_id, node,
             (struct node_note){launches->node_details.count, details->count});
    pairs_append(&launches->node_details, details->items, details->count);
}

void launches_clone_node(struct launches *launches, int64_t process_id, int64_t node,
                         int64_t original)
{
    struct node_note note = note_of(launches, process_id, original);
    if (note.count > 0)
        set_node(launches, process_id, node, note);
}

void launches_recall_node(const struct launches *launches, int64_t process_id, int64_t node,
                          pair_list *details)
{
    struct node_note note = note_of(launches, process_id, node);
    if (note.count > 0)
        pairs_append(details, &launches->node_details.items[note.first], note.count);
}

int launches_add_work(struct launches *launches, int64_t process_id, int64_t correlation,
                      const struct interval *work)
{
    return add_item(launches, process_id, correlation, true, work);
}

static int join_item(void *context, const void *sorted)
{
    struct join *join = context;
    const struct item *item = sorted;
    if (item->correlation != join->correlation || item->process_id != join->process_id)
        join->noted.count = 0;
    join->correlation = item->correlation;
    join->process_id = item->process_id;

    struct interval work = item->interval;
    if (!item->is_work) {
        /* Calls can share an id, and then the first counts. */
        size_t earlier = join->noted.count;
        for (size_t i = 0; i < work.pair_count; i++) {
            if (pairs_find(join->noted.items, earlier, item->pairs[i].type) == NULL)
                array_push(&join->noted, item->pairs[i]);
        }
        return 0;
    }
    join->whole.count = 0;
    pairs_append(&join->whole, item->pairs, work.pair_count);
    pairs_append(&join->whole, join->noted.items, join->noted.count);
    work.pairs = join->whole.items;
    work.pair_count = join->whole.count;
    return join->take(join->context, &work);
}

int launches_finish(struct launches *launches,
                    int (*take)(void *context, const struct interval *work), void *context)
{
    struct join join = {.take = take, .context = context};
    int result = sorter_drain(launches->sorted, join_item, &join);
    array_free(&join.noted);
    array_free(&join.whole);
    launches_free(launches);
    return result;
}

void launches_free(struct launches *launches)
{
    sorter_destroy(launches->sorted);
    dictionary_free(&launches->node_keys);
    array_free(&launches->nodes);
    array_free(&launches->node_details);
    *launches = (struct launches){0};
}
