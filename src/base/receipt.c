#include "base/receipt.h"

#include "base/dictionary.h"
#include "base/pulse.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_SIZE = 1 << 20 };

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
    for (size_t done = 0; done < bytes->size; done += PIECE_SIZE)
        receipt->checksum = add_piece(receipt->checksum, bytes->bytes + done,
                                      LESSER(bytes->size - done, PIECE_SIZE));
    if (bytes->size > 0)
        array_push(&receipt->entries, (struct receipt_entry){offset, (int64_t)bytes->size});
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

const char *receipt_check(const struct receipt *receipt, int file, struct error *error)
{
    char *bytes = memory_zeroed(PIECE_SIZE, 1);
    uint64_t checksum = 0;
    const char *cause = NULL;
    for (size_t i = 0; i < receipt->entries.count && cause == NULL && pulse(error) == 0; i++) {
        struct receipt_entry entry = receipt->entries.items[i];
        for (int64_t done = 0; done < entry.size && cause == NULL; done += PIECE_SIZE) {
            size_t size = (size_t)LESSER(entry.size - done, PIECE_SIZE);
            cause = read_piece(file, entry.offset + done, bytes, size);
            checksum = add_piece(checksum, bytes, size);
        }
    }
    free(bytes);
    return cause == NULL && checksum != receipt->checksum ? DIFFERS : cause;
}

void receipt_free(struct receipt *receipt)
{
    array_free(&receipt->entries);
}
