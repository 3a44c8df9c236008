/* What one process wrote to a file, so that it can be read back and compared. */
#ifndef NSYS2PRV_BASE_RECEIPT_H
#define NSYS2PRV_BASE_RECEIPT_H

#include "base/buffer.h"

struct receipt_entry {
    int64_t offset, size;
    uint64_t checksum;
};

/* All zeros is an empty one. */
struct receipt {
    ARRAY(struct receipt_entry) entries;
    size_t checked; /* how many of them */
    int64_t unchecked_bytes;
};

void receipt_add(struct receipt *receipt, int64_t offset, const struct buffer *bytes);

/* The oldest that is still to be checked, or NULL. */
static inline const struct receipt_entry *receipt_next(const struct receipt *receipt)
{
    return receipt->checked < receipt->entries.count ? &receipt->entries.items[receipt->checked]
                                                     : NULL;
}

/* Ticks that entry off and returns NULL if the open file holds its bytes; else gives the cause. */
const char *receipt_check_next(struct receipt *receipt, int file);

void receipt_free(struct receipt *receipt);

#endif
