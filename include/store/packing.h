/* Packs a series of items of 64-bit words, fast enough to gain on writing them as they are. Each
 * word is XORed with the last in its place, and loses its leading zero bytes. An item is its size
 * in bytes, then for each two words a byte with their sizes, and what is left of them. */
#ifndef NSYS2PRV_STORE_PACKING_H
#define NSYS2PRV_STORE_PACKING_H

#include "base/buffer.h"

/* The last word in each place; after unpacking, the item. All zeros is a series' start. */
typedef ARRAY(uint64_t) packing;

/* Unpacking reads this far beyond an item, and ignores what it finds. */
enum { PACKING_SLACK = 8 };

/* `size` is a multiple of this. */
enum { PACKING_UNIT = 2 * sizeof(uint64_t) };
void pack_item(packing *last, const void *item, size_t size, struct buffer *out);

/* Returns how many bytes the item took, or 0 if `size` of them hold only a part of it. */
size_t unpack_item(packing *last, const char *bytes, size_t size);

#endif
