/* What is to be said of the inputs themselves, beside what they hold. */
#ifndef NSYS2PRV_JOB_REMARKS_H
#define NSYS2PRV_JOB_REMARKS_H

#include "base/buffer.h"

/* The strings are clean text. */
struct bad_input {
    size_t input;
    char *path, *cause; /* the cause ends with a remedy */
};

/* All zeros is none. */
struct remarks {
    ARRAY(struct bad_input) bad;   /* in the order of the inputs */
    struct buffer warnings, notes; /* lines of clean text, on the leader alone */
};

void remarks_free(struct remarks *remarks);

#endif
