#include "base/memory.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

static void (*exhaustion_handler)(void *context);
static void *exhaustion_context;

void memory_on_exhaustion(void (*last_resort)(void *context), void *context)
{
    exhaustion_handler = last_resort;
    exhaustion_context = context;
}

static void *checked(void *block)
{
    if (block != NULL)
        return block;
    fputs("nsys2prv-mpi: error: out of memory. Lower --memory, or put fewer ranks on a node.\n",
          stderr);
    if (exhaustion_handler != NULL)
        exhaustion_handler(exhaustion_context);
    exit(STATUS_INTERNAL);
}

void *memory_allocate(size_t size)
{
    return checked(malloc(GREATER(size, 1)));
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(GREATER(count, 1), size));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, GREATER(count, 1), size));
}

char *memory_copy_string(const char *string)
{
    return checked(strdup(string));
}
