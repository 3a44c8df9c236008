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

static int read_batch(struct stream_reader *reader, struct h5_file *file)
{
    const struct stream_tables *tables = &STREAM_TABLES[reader->stream];
    size_t count = LESSER(reader->batch, reader->length - reader->records_loaded);
    array_reserve(&reader->records, count);
    if (h5_read_range(file, tables->records, stage_record_type(), reader->records_loaded, count,
                      reader->records.items) < 0)
        return -1;

    size_t value_count = 0;
    for (size_t i = 0; i < count; i++)
        value_count += reader->records.items[i].value_count;
    array_reserve(&reader->values, value_count);
    if (h5_read_range(file, tables->values, H5T_NATIVE_INT64, reader->values_loaded, value_count,
                      reader->values.items) < 0)
        return -1;

    reader->records.count = count;
    reader->records_loaded += count;
    reader->values_loaded += value_count;
    return 0;
}

static int load_batch(struct stream_reader *reader)
{
    reader->records.count = reader->record_at = reader->value_at = 0;
    struct h5_file file;
    int result = open_table(&file, reader->path, STREAM_TABLES[reader->stream].records,
                            &reader->length, reader->error);
    if (result == 0)
        result = read_batch(reader, &file);
    return h5_close(&file) | result;
}

int stream_open(struct stream_reader *reader, const char *path, enum stage_stream stream,
                size_t batch, struct error *error)
{
    *reader =
        (struct stream_reader){.path = path, .stream = stream, .batch = batch, .error = error};
    return load_batch(reader);
}

int stream_advance(struct stream_reader *reader)
{
    reader->value_at += reader->records.items[reader->record_at++].value_count;
    if (stream_record(reader) != NULL || reader->records_loaded == reader->length)
        return 0;
    return load_batch(reader);
}

void stream_close(struct stream_reader *reader)
{
    array_free(&reader->records);
    array_free(&reader->values);
}
