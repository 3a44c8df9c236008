#include "unit.h"

#include "base/dictionary.h"
#include "base/files.h"
#include "stage/reader.h"
#include "stage/writer.h"
#include "store/packing.h"
#include "store/shelf.h"

#include <string.h>
#include <unistd.h>

enum { ITEM_COUNT = 40000 };

struct item {
    int64_t key;
    size_t arrival, filler_size;
    unsigned char filler[];
};

struct checker {
    struct keyed last;
    size_t seen;
};

static int check_item(void *context, const void *bytes)
{
    struct checker *checker = context;
    const struct item *item = bytes;
    struct keyed current = {{item->key, 0}, item->arrival};
    assert_true(checker->seen++ == 0 || keyed_compare(&checker->last, &current) < 0);
    for (size_t i = 0; i < item->filler_size; i++)
        assert_int_equal(item->filler[i], item->arrival % 256);
    checker->last = current;
    return 0;
}

static void assert_sorts_stably(size_t memory, bool spills)
{
    char *folder = folder_make_unique("sorter-");
    char *spill = format_string("%s/sorting-test.h5", folder);
    struct error error = {0};
    h5_initialize();
    struct sorter *sorter = sorter_create((struct scratch){folder, memory}, "test", &error);
    for (size_t i = 0; i < ITEM_COUNT; i++) {
        int64_t key = (int64_t)(hash_word(1, i) % 1000) - 500;
        size_t filler_size = i == 777 ? 100000 : i % 37; /* one is larger than a read */
        struct item *item = sorter_add(sorter, (struct key){key, 0}, sizeof *item + filler_size);
        *item = (struct item){key, i, filler_size};
        memset(item->filler, (int)(i % 256), filler_size);
    }
    assert_int_equal(access(spill, F_OK) == 0, spills);

    for (int pass = 0; pass < 2; pass++) {
        struct checker checker = {0};
        assert_int_equal(sorter_drain(sorter, check_item, &checker), 0);
        assert_int_equal(checker.seen, ITEM_COUNT);
    }
    sorter_destroy(sorter);
    assert_int_equal(rmdir(folder), 0);
    free(spill);
    free(folder);
}

TEST(a_shelf_beyond_its_memory_keeps_every_edit)
{
    char *folder = folder_make_unique("shelf-");
    struct error error = {0};
    h5_initialize();
    struct shelf *shelf =
        shelf_create((struct scratch){folder, 1 << 14}, "test", sizeof(size_t), &error);
    for (size_t i = 0; i < ITEM_COUNT; i++)
        shelf_push(shelf, &i);
    for (size_t i = 0; i < ITEM_COUNT; i += 100)
        *(size_t *)shelf_edit(shelf, i * 7919 % ITEM_COUNT) += ITEM_COUNT;
    for (size_t i = ITEM_COUNT; i-- > 0;)
        assert_int_equal(*(const size_t *)shelf_read(shelf, i),
                         i + (i % 100 == 0 ? ITEM_COUNT : 0));
    assert_false(failed(&error));
    assert_int_not_equal(rmdir(folder), 0);
    shelf_destroy(shelf);
    assert_int_equal(rmdir(folder), 0);
    free(folder);
}

TEST(a_sort_that_fits_in_memory)
{
    assert_sorts_stably(1 << 26, false);
}

TEST(a_sort_that_spills)
{
    assert_sorts_stably(1 << 15, true);
}

TEST(a_sort_that_spills_after_holding_several_runs)
{
    assert_sorts_stably(1 << 20, true);
}

TEST(packed_words_of_any_width_come_back_only_from_a_whole_item)
{
    packing packer = {0};
    packing unpacker = {0};
    uint64_t words[8] = {0};
    for (size_t i = 0; i < 64; i++) {
        words[i % 2] ^= UINT64_MAX >> i;
        words[i % COUNT_OF(words)] ^= UINT64_C(1) << i;
        size_t size = (1 + i % 4) * PACKING_UNIT;
        struct buffer bytes = {0};
        pack_item(&packer, words, size, &bytes);
        memset(buffer_reserve(&bytes, PACKING_SLACK), 0xff, PACKING_SLACK);

        for (size_t part = 0; part < bytes.size; part++)
            assert_int_equal(unpack_item(&unpacker, bytes.bytes, part), 0);
        assert_int_equal(unpack_item(&unpacker, bytes.bytes, bytes.size), bytes.size);
        assert_memory_equal(unpacker.items, words, size);
        buffer_free(&bytes);
    }
    array_free(&packer);
    array_free(&unpacker);
}

static void write_stage(const char *path, struct error *error)
{
    struct stage_writer writer;
    assert_int_equal(stage_create(&writer, path, error), 0);
    for (int64_t i = 0; i < ITEM_COUNT; i++) {
        struct record record = {.time = i, .partner = -i, .value_count = (uint16_t)(i % 3)};
        assert_int_equal(stage_append(&writer, STREAM_EVENTS, &record, (int64_t[]){i, 2 * i}), 0);
    }
    struct report report;
    report_init(&report);
    report.host = memory_copy_string("host");
    assert_int_equal(stage_finish(&writer, &report, &(struct buffer){0}), 0);
    report_free(&report);
}

TEST(a_stage_reads_back_in_batches_of_any_size)
{
    static const char PATH[] = "whole-stage.h5";
    struct error error = {0};
    h5_initialize();
    write_stage(PATH, &error);

    struct stream_reader reader;
    assert_int_equal(stream_open(&reader, PATH, STREAM_EVENTS, 1001, &error), 0);
    for (int64_t i = 0; i < ITEM_COUNT; i++) {
        assert_signed_equal(stream_record(&reader)->partner, -i);
        assert_signed_equal(stream_record(&reader)->value_count, i % 3);
        for (int64_t j = 0; j < i % 3; j++)
            assert_signed_equal(stream_values(&reader)[j], (j + 1) * i);
        assert_int_equal(stream_advance(&reader), 0);
    }
    assert_null(stream_record(&reader));
    stream_close(&reader);
    remove(PATH);
}

TEST(a_stage_of_another_version_is_refused)
{
    static const char PATH[] = "future-stage.h5";
    struct error error = {0};
    struct h5_file file;
    h5_initialize();
    assert_int_equal(h5_create(&file, PATH, &error), 0);
    assert_int_equal(h5_set_attribute(&file, STAGE_VERSION_ATTRIBUTE, STAGE_FORMAT_VERSION + 1), 0);
    assert_int_equal(h5_close(&file), 0);

    assert_signed_equal(stage_read_text(PATH, STAGE_NAMES, &(struct buffer){0}, &error), -1);
    assert_non_null(strstr(error.message, "future-stage.h5: this stage has format version"));
    remove(PATH);
}

RUN_TESTS(cmocka_unit_test(a_shelf_beyond_its_memory_keeps_every_edit),
          cmocka_unit_test(a_sort_that_fits_in_memory), cmocka_unit_test(a_sort_that_spills),
          cmocka_unit_test(a_sort_that_spills_after_holding_several_runs),
          cmocka_unit_test(packed_words_of_any_width_come_back_only_from_a_whole_item),
          cmocka_unit_test(a_stage_reads_back_in_batches_of_any_size),
          cmocka_unit_test(a_stage_of_another_version_is_refused))
