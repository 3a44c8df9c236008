#include "store/shelf.h"

#include "store/h5.h"

#include <stdio.h>
#include <string.h>

enum { LARGEST_PAGE = 64 * 1024, FEWEST_FRAMES = 8 };

static const char SPILL_TABLE[] = "pages";

/* Room for one page in memory. */
struct frame {
    size_t page;
    bool changed;
};

struct page {
    uint32_t frame; /* or NO_INDEX */
    bool stored;
};

struct shelf {
    char *path;
    struct error *error;
    size_t item_size, count;
    int page_shift; /* a page holds 2 to this power of items */

    ARRAY(struct page) pages;
    ARRAY(struct frame) frames;
    struct buffer bytes; /* of all frames: one large block takes few page faults */
    size_t most_frames, oldest_frame;

    struct h5_file file;
    struct h5_appender spill;
};

static size_t page_size(const struct shelf *shelf)
{
    return shelf->item_size << shelf->page_shift;
}

static char *bytes_of(const struct shelf *shelf, size_t frame)
{
    return buffer_at(&shelf->bytes, frame * page_size(shelf));
}

struct shelf *shelf_create(struct scratch scratch, const char *name, size_t item_size,
                           struct error *error)
{
    struct shelf *shelf = memory_allocate(sizeof *shelf);
    *shelf = (struct shelf){.path = format_string("%s/shelf-%s.h5", scratch.folder, name),
                            .error = error,
                            .item_size = item_size,
                            .page_shift = 4};
    while (2 * page_size(shelf) <= LESSER(scratch.memory / FEWEST_FRAMES, LARGEST_PAGE))
        shelf->page_shift++;
    shelf->most_frames = GREATER(scratch.memory / page_size(shelf), FEWEST_FRAMES);
    return shelf;
}

size_t shelf_count(const struct shelf *shelf)
{
    return shelf->count;
}

static int store(struct shelf *shelf, size_t frame)
{
    if (shelf->spill.file == NULL) {
        if (h5_create(&shelf->file, shelf->path, shelf->error) < 0)
            return -1;
        h5_appender_open(&shelf->spill, &shelf->file, SPILL_TABLE, H5T_NATIVE_UINT8);
    }
    return h5_write_range(&shelf->spill, shelf->frames.items[frame].page * page_size(shelf),
                          page_size(shelf), bytes_of(shelf, frame));
}

static size_t free_frame(struct shelf *shelf)
{
    if (shelf->frames.count < shelf->most_frames) {
        array_push(&shelf->frames, (struct frame){0});
        buffer_extend(&shelf->bytes, page_size(shelf));
        return shelf->frames.count - 1;
    }
    size_t index = shelf->oldest_frame++ % shelf->most_frames;
    const struct frame *frame = &shelf->frames.items[index];
    struct page *page = &shelf->pages.items[frame->page];
    page->frame = NO_INDEX;
    if (frame->changed)
        page->stored = !failed(shelf->error) && store(shelf, index) == 0;
    return index;
}

static void load(struct shelf *shelf, size_t number)
{
    size_t index = free_frame(shelf);
    shelf->frames.items[index] = (struct frame){number, false};
    shelf->pages.items[number].frame = (uint32_t)index;
    if (!shelf->pages.items[number].stored || failed(shelf->error) ||
        h5_read_range(&shelf->file, SPILL_TABLE, H5T_NATIVE_UINT8, number * page_size(shelf),
                      page_size(shelf), bytes_of(shelf, index)) < 0)
        memset(bytes_of(shelf, index), 0, page_size(shelf));
}

static void *reach(struct shelf *shelf, size_t index, bool changes)
{
    size_t number = index >> shelf->page_shift;
    while (shelf->pages.count <= number)
        array_push(&shelf->pages, (struct page){NO_INDEX, false});
    if (shelf->pages.items[number].frame == NO_INDEX)
        load(shelf, number);
    size_t frame = shelf->pages.items[number].frame;
    shelf->frames.items[frame].changed |= changes;
    return bytes_of(shelf, frame) + (index - (number << shelf->page_shift)) * shelf->item_size;
}

const void *shelf_read(struct shelf *shelf, size_t index)
{
    return reach(shelf, index, false);
}

void *shelf_edit(struct shelf *shelf, size_t index)
{
    return reach(shelf, index, true);
}

void shelf_push(struct shelf *shelf, const void *item)
{
    memcpy(reach(shelf, shelf->count++, true), item, shelf->item_size);
}

void shelf_shorten(struct shelf *shelf, size_t count)
{
    shelf->count = count;
}

void shelf_destroy(struct shelf *shelf)
{
    if (shelf == NULL)
        return;
    h5_appender_close(&shelf->spill);
    h5_close(&shelf->file);
    remove(shelf->path);
    buffer_free(&shelf->bytes);
    array_free(&shelf->frames);
    array_free(&shelf->pages);
    free(shelf->path);
    free(shelf);
}
