/* Turns one SQLite export into one staged file. */
#ifndef NSYS2PRV_TRANSLATE_TRANSLATE_H
#define NSYS2PRV_TRANSLATE_TRANSLATE_H

#include "encoding/choices.h"
#include "source/database.h"
#include "source/input.h"
#include "store/sorter.h"

/* `scratch.memory` is for all sorting together. A failure is left in the database's error. */
MUST_CHECK int translate_export(struct database *database, const struct input *input,
                                const struct choices *choices, const char *stage_path,
                                struct scratch scratch);

#endif
