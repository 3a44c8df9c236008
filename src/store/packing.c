#include "store/packing.h"

#include <endian.h>
#include <string.h>

typedef uint32_t packed_size;

static void make_room(packing *last, size_t count)
{
    while (last->count < count)
        array_push(last, 0);
}

/* Stores all eight bytes, and returns how many of them count. */
static inline unsigned put_word(char *at, uint64_t *last, uint64_t word)
{
    uint64_t change = word ^ *last;
    *last = word;
    memcpy(at, &(uint64_t){htole64(change)}, sizeof change);
    return (unsigned)(71 - __builtin_clzll(change | 1)) / 8 - (change == 0);
}

static inline void take_word(const char *at, unsigned size, uint64_t *last)
{
    static const uint64_t MASKS[16] = {0,          0xff,         0xffff,         0xffffff,
                                       0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
                                       UINT64_MAX};
    uint64_t bytes = 0;
    memcpy(&bytes, at, sizeof bytes);
    *last ^= le64toh(bytes) & MASKS[size];
}

void pack_item(packing *last, const void *item, size_t size, struct buffer *out)
{
    size_t count = size / sizeof(uint64_t);
    make_room(last, count);
    uint64_t *before = last->items;
    char *start = buffer_reserve(out, sizeof(packed_size) + size + count);
    char *at = start + sizeof(packed_size);
    for (size_t i = 0; i < count; i += 2) {
        uint64_t words[2];
        memcpy(words, (const char *)item + i * sizeof *words, sizeof words);
        unsigned first = put_word(at + 1, &before[i], words[0]);
        unsigned second = put_word(at + 1 + first, &before[i + 1], words[1]);
        *at = (char)(first | second << 4);
        at += 1 + first + second;
    }
    memcpy(start, &(packed_size){(packed_size)(at - start)}, sizeof(packed_size));
    out->size += (size_t)(at - start);
}

size_t unpack_item(packing *last, const char *bytes, size_t size)
{
    packed_size whole = 0;
    if (size < sizeof whole)
        return 0;
    memcpy(&whole, bytes, sizeof whole);
    if (size < whole)
        return 0;
    size_t i = 0;
    for (const char *at = bytes + sizeof whole; at < bytes + whole; i += 2) {
        make_room(last, i + 2);
        unsigned first = (unsigned char)*at & 15;
        unsigned second = (unsigned char)*at >> 4;
        take_word(at + 1, first, &last->items[i]);
        take_word(at + 1 + first, second, &last->items[i + 1]);
        at += 1 + first + second;
    }
    return whole;
}
