#include "base/dictionary.h"

#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    const char *rest = bytes;
    uint64_t hash = size;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, rest += sizeof word) {
        memcpy(&word, rest, sizeof word);
        hash = hash_word(hash, word);
    }
    word = 0;
    if (size > 0)
        memcpy(&word, rest, size);
    return hash_word(hash_word(hash, word), 0);
}

const char *dictionary_key(const struct dictionary *dictionary, size_t number, size_t *size)
{
    size_t begin = number == 0 ? 0 : dictionary->ends.items[number - 1];
    *size = dictionary->ends.items[number] - begin;
    return dictionary->keys.bytes + begin;
}

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *slot_of(const struct dictionary *dictionary, const void *key, size_t size)
{
    for (size_t probe = hash_bytes(key, size);; probe++) {
        uint32_t *slot = &dictionary->slots[probe & (dictionary->slot_count - 1)];
        if (*slot == 0)
            return slot;
        size_t held_size = 0;
        const char *held = dictionary_key(dictionary, *slot - 1, &held_size);
        if (held_size == size && memcmp(held, key, size) == 0)
            return slot;
    }
}

static void double_slots(struct dictionary *dictionary)
{
    free(dictionary->slots);
    dictionary->slot_count = GREATER(2 * dictionary->slot_count, 16);
    dictionary->slots = memory_zeroed(dictionary->slot_count, sizeof *dictionary->slots);
    for (uint32_t number = 0; number < dictionary_count(dictionary); number++) {
        size_t size = 0;
        const char *key = dictionary_key(dictionary, number, &size);
        *slot_of(dictionary, key, size) = number + 1;
    }
}

uint32_t dictionary_add(struct dictionary *dictionary, const void *key, size_t size)
{
    if (2 * dictionary_count(dictionary) >= dictionary->slot_count)
        double_slots(dictionary);
    uint32_t *slot = slot_of(dictionary, key, size);
    if (*slot == 0) {
        memcpy(buffer_extend(&dictionary->keys, size), key, size);
        array_push(&dictionary->ends, dictionary->keys.size);
        *slot = (uint32_t)dictionary_count(dictionary);
    }
    return *slot - 1;
}

uint32_t dictionary_find(const struct dictionary *dictionary, const void *key, size_t size)
{
    uint32_t held = dictionary->slot_count == 0 ? 0 : *slot_of(dictionary, key, size);
    return held == 0 ? NO_INDEX : held - 1;
}

void dictionary_free(struct dictionary *dictionary)
{
    buffer_free(&dictionary->keys);
    array_free(&dictionary->ends);
    free(dictionary->slots);
    *dictionary = (struct dictionary){0};
}
