#include "base/heap.h"

void heap_free(struct heap *heap)
{
    array_free(&heap->entries);
}
