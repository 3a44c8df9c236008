/* The event types. Their numbers and labels are public: see docs/events.md. */
#ifndef NSYS2PRV_ENCODING_TYPES_H
#define NSYS2PRV_ENCODING_TYPES_H

#include <stdbool.h>
#include <stdint.h>

enum category {
    CATEGORY_KERNELS,
    CATEGORY_NCCL_KERNELS,
    CATEGORY_COPIES,
    CATEGORY_GRAPHS,
    CATEGORY_CUDA_CALLS,
    CATEGORY_MPI_CALLS,
    CATEGORY_NVTX,
    CATEGORY_COUNT
};

struct category_info {
    const char *key;      /* in stages and the summary */
    const char *noun;     /* for the terminal; its plural ends in s */
    bool always_declared; /* BasicAnalysis recognises a trace by these types in the .pcf */
};

extern const struct category_info CATEGORIES[CATEGORY_COUNT];

/* The category with this key, or CATEGORY_COUNT. */
enum category category_from_key(const char *key);

/* A type's values are plain numbers, or the numbers of names in a list. Types can share a list. */
#define LIST_COPIES "copies"
#define LIST_CUDA_CALLS "CUDA calls"
#define LIST_KERNELS "kernels"
#define LIST_NCCL_KERNELS "NCCL kernels"
#define LIST_GRAPHS "graphs"
#define LIST_MPI_CALLS "MPI calls"

struct builtin_list {
    const char *name;
    uint32_t first_value; /* of names with no fixed value; 0 continues from the list before */
};

enum { BUILTIN_LIST_COUNT = 6 };
extern const struct builtin_list BUILTIN_LISTS[BUILTIN_LIST_COUNT];

enum builtin {
    TYPE_CUDA_CALL,
    TYPE_COPY,
    TYPE_COPY_SIZE,
    TYPE_KERNEL,
    TYPE_NCCL_KERNEL,
    TYPE_GRAPH,
    TYPE_GRAPH_ID,
    TYPE_GRAPH_EXEC_ID,
    TYPE_GRAPH_NODE_ID,
    TYPE_GRID_X,
    TYPE_GRID_Y,
    TYPE_GRID_Z,
    TYPE_BLOCK_X,
    TYPE_BLOCK_Y,
    TYPE_BLOCK_Z,
    TYPE_STATIC_SHARED_MEMORY,
    TYPE_DYNAMIC_SHARED_MEMORY,
    TYPE_LOCAL_MEMORY,
    TYPE_REGISTERS,
    TYPE_CORRELATION,
    TYPE_MPI_POINT_TO_POINT,
    TYPE_MPI_COLLECTIVE,
    TYPE_MPI_OTHER,
    TYPE_MPI_ONE_SIDED,
    TYPE_MPI_IO,
    TYPE_MPI_SEND_SIZE,
    TYPE_MPI_RECEIVE_SIZE,
    TYPE_NVTX_CATEGORY_ID,
    BUILTIN_COUNT
};

/* How a type gets its number. Stages hold these values. */
enum numbering {
    NUMBERING_FIXED = 0,
    NUMBERING_NVTX_DOMAIN = 1,   /* the first number of its list's block */
    NUMBERING_NVTX_CATEGORY = 2, /* a further number of that block */
    NUMBERING_POOL = 3,          /* the next from FIRST_POOL_TYPE */
};

enum { FIRST_POOL_TYPE = 100000000 };

struct event_type {
    const char *label;
    const char *list; /* NULL for plain numbers */
    uint32_t number;  /* 0 until given, unless it is fixed */
    enum numbering numbering;
    enum category category;
};

extern const struct event_type BUILTIN_TYPES[BUILTIN_COUNT];

/* Tags of the arrows from a CUDA call to its GPU work. */
enum arrow_tag { TAG_LAUNCH = 55001, TAG_MEMORY = 55002 };

#endif
