/* Picks, from a report's MPI calls, those that tie its host's clock to the others'. */
#ifndef NSYS2PRV_TRANSLATE_MPI_SYNC_H
#define NSYS2PRV_TRANSLATE_MPI_SYNC_H

#include "translate/translation.h"

/* The sending or the receiving side of a call. What is not known is negative. */
struct mpi_side {
    int64_t size;
    int32_t peer, tag;
};

/* One MPI call, or one of the rows that stand for it. */
struct mpi_call {
    struct span span;
    uint32_t row, tally;
    struct pair name;
    uint32_t value;                  /* the function's fixed value, or 0 */
    int32_t root;                    /* negative if it has none */
    int64_t communicator;            /* its handle, or 0 */
    int64_t send_size, receive_size; /* of a collective */
    struct mpi_side send, receive;   /* of a point-to-point call */
};

struct communicator {
    int64_t rank, made, handle, parent;
    int64_t size; /* 0 for a duplicate */
};

struct sync_count {
    uint32_t row; /* the thread that called MPI_Init, or NO_INDEX */
    uint64_t collectives, signature;
};

struct mpi_sync {
    struct translation *translation;
    ARRAY(struct communicator) communicators; /* in order of making */
    size_t communicators_made;
    struct dictionary handles; /* rank and handle */
    ARRAY(bool) spans_world;   /* per handle, for the communicator that has it now */
    struct sync_count *counts; /* per process */
};

/* Call once all processes are known. Also gives the report its world size. */
MUST_CHECK int mpi_sync_open(struct mpi_sync *sync, struct translation *translation);

/* Calls must come in order of start. Adds to the translation's sync points. */
void mpi_sync_note(struct mpi_sync *sync, const struct mpi_call *call);
void mpi_sync_close(struct mpi_sync *sync);

/* The slot of a process's n-th collective, from 0; NO_INDEX if it is not sampled. All of the first
 * 512 are, and then 256 for each doubling. */
uint32_t mpi_sync_slot(uint64_t ordinal);

#endif
