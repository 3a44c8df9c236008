/* From the arguments to the files that they stand for. */
#ifndef NSYS2PRV_CLI_INPUTS_H
#define NSYS2PRV_CLI_INPUTS_H

#include "base/dictionary.h"
#include "source/nsys.h"

struct paths {
    ARRAY(char *) list;       /* owns its strings */
    const char *nvprof_names; /* a file whose name fits is an input, whatever it holds; or NULL */
    struct buffer *notes;     /* gets a line where files are passed over */
};

/* Adds the reports of a folder or of a list file; anything else is added as it is, to be judged
 * later. */
void inputs_add(struct paths *paths, const char *argument);

/* Of a report and the export or raw stream of the same name beside it, keeps the one that is best
 * to read. */
void inputs_drop_twins(struct paths *paths, struct nsys *nsys);

void paths_free(struct paths *paths);

#endif
