#include "encoding/types.h"

#include <string.h>

const struct category_info CATEGORIES[CATEGORY_COUNT] = {
    [CATEGORY_KERNELS] = {"kernels", "kernel", true},
    [CATEGORY_NCCL_KERNELS] = {"nccl_kernels", "NCCL kernel", true},
    [CATEGORY_COPIES] = {"copies", "memory operation", true},
    [CATEGORY_GRAPHS] = {"graphs", "graph run", false},
    [CATEGORY_CUDA_CALLS] = {"cuda_calls", "CUDA call", true},
    [CATEGORY_MPI_CALLS] = {"mpi_calls", "MPI call", false},
    [CATEGORY_NVTX] = {"nvtx", "NVTX event", false},
};

enum category category_from_key(const char *key)
{
    enum category category = 0;
    while (category < CATEGORY_COUNT && strcmp(CATEGORIES[category].key, key) != 0)
        category++;
    return category;
}

/* The CUDA lists form one sequence, because views draw their types in one window. */
const struct builtin_list BUILTIN_LISTS[BUILTIN_LIST_COUNT] = {
    {LIST_COPIES, 20},      {LIST_CUDA_CALLS, 0}, {LIST_KERNELS, 0},
    {LIST_NCCL_KERNELS, 0}, {LIST_GRAPHS, 0},     {LIST_MPI_CALLS, 400},
};

/* clang-format off */
#define NAMED(number, label, category, list) {label, list, number, NUMBERING_FIXED, category}
#define PLAIN(number, label, category) NAMED(number, label, category, NULL)

const struct event_type BUILTIN_TYPES[BUILTIN_COUNT] = {
    [TYPE_CUDA_CALL]             = NAMED(63000000, "CUDA library call", CATEGORY_CUDA_CALLS, LIST_CUDA_CALLS),
    [TYPE_COPY]                  = NAMED(63000001, "CUDA memcpy kernel", CATEGORY_COPIES, LIST_COPIES),
    [TYPE_COPY_SIZE]             = PLAIN(63000002, "Memcopy size", CATEGORY_COPIES),
    [TYPE_KERNEL]                = NAMED(63000006, "CUDA kernel", CATEGORY_KERNELS, LIST_KERNELS),
    [TYPE_NCCL_KERNEL]           = NAMED(63000007, "NCCL kernel", CATEGORY_NCCL_KERNELS, LIST_NCCL_KERNELS),
    [TYPE_GRAPH]                 = NAMED(63000008, "CUDA Graphs Exec name", CATEGORY_GRAPHS, LIST_GRAPHS),
    [TYPE_GRAPH_ID]              = PLAIN(63000100, "CUDA Graphs ID", CATEGORY_GRAPHS),
    [TYPE_GRAPH_EXEC_ID]         = PLAIN(63000101, "CUDA Graphs Exec ID", CATEGORY_GRAPHS),
    [TYPE_GRAPH_NODE_ID]         = PLAIN(63000102, "Graph Node ID", CATEGORY_GRAPHS),
    [TYPE_GRID_X]                = PLAIN(9101, "Kernel GrdX", CATEGORY_KERNELS),
    [TYPE_GRID_Y]                = PLAIN(9102, "Kernel GrdY", CATEGORY_KERNELS),
    [TYPE_GRID_Z]                = PLAIN(9103, "Kernel GrdZ", CATEGORY_KERNELS),
    [TYPE_BLOCK_X]               = PLAIN(9104, "Kernel BlkX", CATEGORY_KERNELS),
    [TYPE_BLOCK_Y]               = PLAIN(9105, "Kernel BlkY", CATEGORY_KERNELS),
    [TYPE_BLOCK_Z]               = PLAIN(9106, "Kernel BlkZ", CATEGORY_KERNELS),
    [TYPE_STATIC_SHARED_MEMORY]  = PLAIN(9107, "Kernel Static Shared Memory", CATEGORY_KERNELS),
    [TYPE_DYNAMIC_SHARED_MEMORY] = PLAIN(9108, "Kernel Dynamic Shared Memory", CATEGORY_KERNELS),
    [TYPE_LOCAL_MEMORY]          = PLAIN(9109, "Kernel Local memory reserved for kernel", CATEGORY_KERNELS),
    [TYPE_REGISTERS]             = PLAIN(9110, "Kernel Registers/Thread", CATEGORY_KERNELS),
    [TYPE_CORRELATION]           = PLAIN(9200, "Correlation ID", CATEGORY_CUDA_CALLS),
    [TYPE_MPI_POINT_TO_POINT]    = NAMED(50000001, "MPI Point-to-point", CATEGORY_MPI_CALLS, LIST_MPI_CALLS),
    [TYPE_MPI_COLLECTIVE]        = NAMED(50000002, "MPI Collective Comm", CATEGORY_MPI_CALLS, LIST_MPI_CALLS),
    [TYPE_MPI_OTHER]             = NAMED(50000003, "MPI Other", CATEGORY_MPI_CALLS, LIST_MPI_CALLS),
    [TYPE_MPI_ONE_SIDED]         = NAMED(50000004, "MPI One-sided", CATEGORY_MPI_CALLS, LIST_MPI_CALLS),
    [TYPE_MPI_IO]                = NAMED(50000005, "MPI I/O", CATEGORY_MPI_CALLS, LIST_MPI_CALLS),
    [TYPE_MPI_SEND_SIZE]         = PLAIN(50100001, "Send Size in MPI Global OP", CATEGORY_MPI_CALLS),
    [TYPE_MPI_RECEIVE_SIZE]      = PLAIN(50100002, "Recv Size in MPI Global OP", CATEGORY_MPI_CALLS),
    [TYPE_NVTX_CATEGORY_ID]      = PLAIN(9005, "NVTX category ID", CATEGORY_NVTX),
};
/* clang-format on */
