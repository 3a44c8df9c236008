#include "stage/reader.h"

#include "store/h5.h"

/* Opens the stage, and tells the length of one of its tables. */
static int open_table(struct h5_file *file, const char *path, const char *table, uint64_t *length,
                      struct error *error)
{
    int32_t version = 0;
    if (h5_open(file, path, error) < 0 ||
        h5_get_attribute(file, STAGE_VERSION_ATTRIBUTE, &version) < 0)
        return -1;
    if (version != STAGE_FORMAT_VERSION)
        return fail(error, STATUS_INPUT,
                    "%s: this stage has format version %d, and this release reads version %d. "
                    "Convert the report again.",
                    path, version, STAGE_FORMAT_VERSION);
    return h5_table_length(file, table, length);
}

int stage_read_text(const char *path, const char *table, struct buffer *out, struct error *error)
{
    struct h5_file file;
    uint64_t size = 0;
    int result = open_table(&file, path, table, &size, error);
    if (result == 0)
        result = h5_read_range(&file, table, H5T_NATIVE_UINT8, 0, size, buffer_extend(out, size));
    return h5_close(&file) | result;
}

int stage_read_operations(const char *path, uint64_t first, size_t most, operation_list *list,
                          struct error *error)
{
    struct h5_file file;
    uint64_t length = 0;
    int result = open_table(&file, path, STAGE_OPERATIONS, &length, error);
    size_t count = result == 0 ? LESSER(most, length - first) : 0;
    list->count = 0;
    array_reserve(list, count);
    result |=
        h5_read_range(&file, STAGE_OPERATIONS, stage_operation_type(), first, count, list->items);
    list->count = result == 0 ? count : 0;
    return h5_close(&file) | result;
}

static int load_batch(struct stream_reader *reader)
{
    buffer_drop_front(&reader->packed, reader->packed_at);
    reader->packed_at = 0;
    size_t size = LESSER(reader->batch, reader->bytes_in_all - reader->bytes_loaded);
    struct h5_file file;
    int result = h5_open(&file, reader->path, reader->error);
    if (result == 0)
        result = h5_read_range(&file, STREAM_TABLES[reader->stream], H5T_NATIVE_UINT8,
                               reader->bytes_loaded, size,
                               buffer_reserve(&reader->packed, size + BLOCK_SLACK));
    if (result == 0) {
        reader->packed.size += size;
        reader->bytes_loaded += size;
    }
    return h5_close(&file) | result;
}

static int refuse_damaged(const struct stream_reader *reader)
{
    return fail(reader->error, STATUS_INPUT,
                "%s: this stage is damaged in its %s. Convert the report again.", reader->path,
                STREAM_TABLES[reader->stream]);
}

/* At the end of the stream, the block is left empty. */
static int load_block(struct stream_reader *reader)
{
    reader->block.records.count = reader->record_at = reader->value_at = 0;
    while (true) {
        size_t left = reader->packed.size - reader->packed_at;
        size_t taken = left > 0 ? block_unpack(&reader->block,
                                               buffer_at(&reader->packed, reader->packed_at), left)
                                : 0;
        reader->packed_at += taken;
        reader->unpacked += reader->block.records.count;
        if (taken > 0)
            return reader->unpacked <= reader->length ? 0 : refuse_damaged(reader);
        if (reader->bytes_loaded == reader->bytes_in_all || left >= BLOCK_MOST_BYTES)
            return left == 0 && reader->unpacked == reader->length ? 0 : refuse_damaged(reader);
        if (load_batch(reader) < 0)
            return -1;
    }
}

int stream_open(struct stream_reader *reader, const char *path, enum stage_stream stream,
                size_t batch, struct error *error)
{
    *reader =
        (struct stream_reader){.path = path, .stream = stream, .batch = batch, .error = error};
    struct h5_file file;
    int result = open_table(&file, path, STREAM_TABLES[stream], &reader->bytes_in_all, error);
    if (result == 0)
        result = h5_read_range(&file, STAGE_RECORD_COUNTS, H5T_NATIVE_UINT64, stream, 1,
                               &reader->length);
    return (h5_close(&file) | result) < 0 ? -1 : load_block(reader);
}

int stream_advance(struct stream_reader *reader)
{
    reader->value_at += reader->block.records.items[reader->record_at++].value_count;
    return stream_record(reader) != NULL ? 0 : load_block(reader);
}

void stream_close(struct stream_reader *reader)
{
    buffer_free(&reader->packed);
    block_free(&reader->block);
}
