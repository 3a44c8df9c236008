#include "base/heap.h"

void heap_push(struct heap *heap, struct key key, size_t index)
{
    struct keyed entry = {key, index};
    array_push(&heap->entries, entry);

    struct keyed *entries = heap->entries.items;
    size_t hole = heap->entries.count - 1;
    for (; hole > 0 && keyed_compare(&entry, &entries[(hole - 1) / 2]) < 0; hole = (hole - 1) / 2)
        entries[hole] = entries[(hole - 1) / 2];
    entries[hole] = entry;
}

static void replace_top(struct heap *heap, struct keyed entry)
{
    struct keyed *entries = heap->entries.items;
    size_t count = heap->entries.count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        if (child + 1 < count && keyed_compare(&entries[child + 1], &entries[child]) < 0)
            child++;
        if (keyed_compare(&entry, &entries[child]) <= 0)
            break;
        entries[hole] = entries[child];
        hole = child;
    }
    entries[hole] = entry;
}

void heap_pop(struct heap *heap)
{
    heap->entries.count--;
    replace_top(heap, heap->entries.items[heap->entries.count]);
}

void heap_rekey_top(struct heap *heap, struct key key)
{
    replace_top(heap, (struct keyed){key, heap->entries.items[0].index});
}

void heap_free(struct heap *heap)
{
    array_free(&heap->entries);
}
