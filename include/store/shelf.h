/* An array of any length in bounded memory. Pages that do not fit are put aside in an HDF5 file, so
 * it is fast for a few cursors that each move in order. After a failure, which is left in the
 * shelf's error, items read as zeros. */
#ifndef NSYS2PRV_STORE_SHELF_H
#define NSYS2PRV_STORE_SHELF_H

#include "store/sorter.h"

struct shelf;

/* `name` must differ from that of every other live shelf in the folder. */
struct shelf *shelf_create(struct scratch scratch, const char *name, size_t item_size,
                           struct error *error);

size_t shelf_count(const struct shelf *shelf);

/* These pointers last only until the next call on this shelf. */
const void *shelf_read(struct shelf *shelf, size_t index);
void *shelf_edit(struct shelf *shelf, size_t index);

void shelf_push(struct shelf *shelf, const void *item);

/* Keeps the first `count` items. */
void shelf_shorten(struct shelf *shelf, size_t count);
void shelf_destroy(struct shelf *shelf);

#endif
