/* A folder of kept stages: see docs/stage-format.md. */
#ifndef NSYS2PRV_CLI_KEPT_H
#define NSYS2PRV_CLI_KEPT_H

#include "encoding/choices.h"
#include "report/report.h"
#include "source/input.h"

bool kept_is_folder(const char *path);

/* Appends the paths of stages, each with its terminator: one for each report, whether it is there
 * yet or not, and then, if the folder is an input, the others that it lists. */
MUST_CHECK int kept_list(const char *folder, bool is_input, char *const *reports, size_t count,
                         struct buffer *paths, struct error *error);

/* Makes the folder, and its list of these stages. */
MUST_CHECK int kept_prepare(const char *folder, char *const *stages, size_t count,
                            struct error *error);

/* Whether the stage is what this release would make of the report now. If so, it becomes the input.
 */
bool kept_stands_for(const char *stage, const struct choices *choices, bool folder_is_input,
                     struct input *input);

/* For a stage without its report. */
MUST_CHECK int kept_probe(struct input *input, const char *stage, const struct choices *choices,
                          struct error *error);

int kept_refuse_damaged(const char *stage, struct error *error);

/* Puts a finished stage in its place, whole or not at all. */
MUST_CHECK int kept_publish(const char *draft, const char *stage, struct error *error);

#endif
