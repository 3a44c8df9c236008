/* The fixed values of the type "CUDA memcpy kernel". */
#ifndef NSYS2PRV_ENCODING_COPY_KINDS_H
#define NSYS2PRV_ENCODING_COPY_KINDS_H

#include <stdint.h>

struct copy_kind {
    uint32_t value;
    const char *label;
};

extern const struct copy_kind MEMSET_KIND;

/* From CUPTI's number for the kind of a copy, which exports keep as `copyKind`. */
struct copy_kind copy_kind_of(int64_t cupti_kind);

#endif
