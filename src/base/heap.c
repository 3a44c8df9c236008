#include "base/heap.h"

void heap_push(struct heap *heap, struct key key, size_t index)
{
    struct keyed entry = {key, index};
    array_push(&heap->entries, entry);

    struct keyed *entries = heap->entries.items;
    size_t hole = heap->entries.count - 1;
    for (; hole > 0 && keyed_precedes(&entry, &entries[(hole - 1) / 2]); hole = (hole - 1) / 2)
        entries[hole] = entries[(hole - 1) / 2];
    entries[hole] = entry;
}

void heap_free(struct heap *heap)
{
    array_free(&heap->entries);
}
