/* What one process wrote to a file, so that it can be read back and compared. */
#ifndef NSYS2PRV_BASE_RECEIPT_H
#define NSYS2PRV_BASE_RECEIPT_H

#include "base/buffer.h"

struct receipt_entry {
    int64_t offset, size;
};

/* All zeros is an empty one. */
struct receipt {
    ARRAY(struct receipt_entry) entries;
    uint64_t checksum; /* of all of them, in turn */
};

void receipt_add(struct receipt *receipt, int64_t offset, const struct buffer *bytes);

/* Returns NULL if the open file holds those bytes, or else the cause. It gives up, with `error`
 * set, if pulse() fails. */
const char *receipt_check(const struct receipt *receipt, int file, struct error *error);

void receipt_free(struct receipt *receipt);

#endif
