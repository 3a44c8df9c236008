/* Two-part sort keys, and a priority queue on them for merging. All zeros is an empty heap. */
#ifndef NSYS2PRV_BASE_HEAP_H
#define NSYS2PRV_BASE_HEAP_H

#include "base/memory.h"

struct key {
    int64_t major, minor;
};

static inline int key_compare(struct key a, struct key b)
{
    return a.major != b.major ? COMPARE(a.major, b.major) : COMPARE(a.minor, b.minor);
}

/* A key and the index of whatever it stands for. */
struct keyed {
    struct key key;
    size_t index;
};

/* The index breaks ties, which makes sorts and merges stable. */
static inline int keyed_compare(const struct keyed *a, const struct keyed *b)
{
    int order = key_compare(a->key, b->key);
    return order != 0 ? order : COMPARE(a->index, b->index);
}

struct heap {
    ARRAY(struct keyed) entries;
};

/* The least entry, or NULL. */
static inline const struct keyed *heap_top(const struct heap *heap)
{
    return heap->entries.count > 0 ? &heap->entries.items[0] : NULL;
}

void heap_push(struct heap *heap, struct key key, size_t index);
void heap_pop(struct heap *heap);
void heap_rekey_top(struct heap *heap, struct key key);
void heap_free(struct heap *heap);

#endif
