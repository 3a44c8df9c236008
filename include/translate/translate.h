/* Turns one SQLite export into one staged file. */
#ifndef NSYS2PRV_TRANSLATE_TRANSLATE_H
#define NSYS2PRV_TRANSLATE_TRANSLATE_H

#include "source/database.h"
#include "store/sorter.h"

/* `scratch.memory` is for all sorting together. */
MUST_CHECK int translate_export(struct database *database, const char *stage_path,
                                struct scratch scratch, struct error *error);

#endif
