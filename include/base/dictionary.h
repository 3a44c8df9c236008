/* Numbers distinct keys 0, 1, 2... in order of arrival. All zeros is an empty dictionary. */
#ifndef NSYS2PRV_BASE_DICTIONARY_H
#define NSYS2PRV_BASE_DICTIONARY_H

#include "base/buffer.h"

struct dictionary {
    struct buffer keys; /* back to back, in order of number */
    ARRAY(size_t) ends; /* where each key ends in `keys` */
    uint32_t *slots;    /* open addressing: a key's number plus one, or 0 */
    size_t slot_count;  /* a power of two */
};

/* The key's number. A new key gets the count of keys before it. */
uint32_t dictionary_add(struct dictionary *dictionary, const void *key, size_t size);

/* The key's number, or NO_INDEX. */
uint32_t dictionary_find(const struct dictionary *dictionary, const void *key, size_t size);

static inline size_t dictionary_count(const struct dictionary *dictionary)
{
    return dictionary->ends.count;
}

/* The key's bytes, not aligned, and valid until a key is added. */
const char *dictionary_key(const struct dictionary *dictionary, size_t number, size_t *size);
void dictionary_free(struct dictionary *dictionary);

/* Folds a word into a hash. Stages hold such hashes, so the results must never change. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U + 1;
    return hash ^ (hash >> 32);
}

uint64_t hash_bytes(const void *bytes, size_t size);

#endif
