/* What the name of a CUDA call says of it. */
#ifndef NSYS2PRV_ENCODING_CUDA_FUNCTIONS_H
#define NSYS2PRV_ENCODING_CUDA_FUNCTIONS_H

#include <stdbool.h>
#include <string.h>

/* Whether it starts a kernel or a graph on the GPU. */
static inline bool cuda_call_is_launch(const char *name)
{
    return strstr(name, "Launch") != NULL && strstr(name, "LaunchHostFunc") == NULL;
}

#endif
