/* Finds NVIDIA's nsys and has it export reports, whose own format is not documented. */
#ifndef NSYS2PRV_SOURCE_NSYS_H
#define NSYS2PRV_SOURCE_NSYS_H

#include "source/input.h"

/* Looks at `option` if given, else in NSYS_HOME and then on PATH. Returns a new string or NULL.
 * `needed_for` is the report that the message names. */
char *nsys_find(const char *option, const char *needed_for, struct error *error);

MUST_CHECK int nsys_export(const char *nsys, const char *report_path, const struct input *report,
                           const char *export_path, struct error *error);

#endif
