#include "base/receipt.h"

#include "base/pulse.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { READ_SIZE = 1 << 20 };

static const char DIFFERS[] = "it does not hold what was written, though MPI reported no error";

void receipt_add(struct receipt *receipt, int64_t offset, const struct buffer *bytes)
{
    if (bytes->size == 0)
        return;
    receipt->checksum = crc32_z(receipt->checksum, (const Bytef *)bytes->bytes, bytes->size);
    array_push(&receipt->entries, (struct receipt_entry){offset, (int64_t)bytes->size});
}

const char *receipt_check(const struct receipt *receipt, int file, struct error *error)
{
    Bytef *bytes = memory_allocate(READ_SIZE);
    unsigned long checksum = 0;
    ssize_t count = 1;
    for (size_t i = 0; i < receipt->entries.count && count > 0 && pulse(error) == 0; i++) {
        struct receipt_entry entry = receipt->entries.items[i];
        for (int64_t done = 0; done < entry.size && count > 0; done += count) {
            count = pread(file, bytes, (size_t)LESSER(entry.size - done, READ_SIZE),
                          entry.offset + done);
            checksum = crc32_z(checksum, bytes, (size_t)GREATER(count, 0));
        }
    }
    const char *cause = count < 0 ? strerror(errno) : DIFFERS;
    free(bytes);
    return count > 0 && checksum == receipt->checksum ? NULL : cause;
}

void receipt_free(struct receipt *receipt)
{
    array_free(&receipt->entries);
}
