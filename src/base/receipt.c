#include "base/receipt.h"

#include "base/dictionary.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_SIZE = 256 * 1024 }; /* read and summed within the processor's cache */

static const char DIFFERS[] = "it does not hold what was written, though MPI reported no error";

/* Lanes that do not wait for each other make it several times as fast as zlib's CRC. */
static uint64_t add_piece(uint64_t checksum, const char *bytes, size_t size)
{
    uint64_t lanes[8] = {checksum};
    for (; size >= sizeof lanes; size -= sizeof lanes, bytes += sizeof lanes) {
        uint64_t words[COUNT_OF(lanes)];
        memcpy(words, bytes, sizeof words);
#pragma GCC unroll 8
        for (size_t i = 0; i < COUNT_OF(lanes); i++)
            lanes[i] = hash_word(lanes[i], words[i]);
    }
    return hash_word(hash_bytes(lanes, sizeof lanes), hash_bytes(bytes, size));
}

void receipt_add(struct receipt *receipt, int64_t offset, const struct buffer *bytes)
{
    struct receipt_entry entry = {.offset = offset, .size = (int64_t)bytes->size};
    for (size_t done = 0; done < bytes->size; done += PIECE_SIZE)
        entry.checksum =
            add_piece(entry.checksum, bytes->bytes + done, LESSER(bytes->size - done, PIECE_SIZE));
    if (entry.size > 0)
        array_push(&receipt->entries, entry);
    receipt->unchecked_bytes += entry.size;
}

/* Returns NULL, or else the cause of failing. */
static const char *read_piece(int file, int64_t offset, char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file, bytes + done, size - done, offset + (int64_t)done);
        if (count <= 0)
            return count < 0 ? strerror(errno) : DIFFERS;
        done += (size_t)count;
    }
    return NULL;
}

const char *receipt_check_next(struct receipt *receipt, int file)
{
    const struct receipt_entry *entry = receipt_next(receipt);
    char *bytes = memory_allocate(PIECE_SIZE);
    uint64_t checksum = 0;
    const char *cause = NULL;
    for (int64_t done = 0; done < entry->size && cause == NULL; done += PIECE_SIZE) {
        size_t size = (size_t)LESSER(entry->size - done, PIECE_SIZE);
        cause = read_piece(file, entry->offset + done, bytes, size);
        if (cause == NULL)
            checksum = add_piece(checksum, bytes, size);
    }
    free(bytes);
    if (cause != NULL || checksum != entry->checksum)
        return cause != NULL ? cause : DIFFERS;
    receipt->checked++;
    receipt->unchecked_bytes -= entry->size;
    return NULL;
}

void receipt_free(struct receipt *receipt)
{
    array_free(&receipt->entries);
}
