/* What NCCL's own NVTX ranges tell: the rank of a process, and the payload of each kernel. */
#ifndef NSYS2PRV_TRANSLATE_NCCL_H
#define NSYS2PRV_TRANSLATE_NCCL_H

#include "translate/translation.h"

struct nccl {
    struct translation *translation;
    struct sorter *steps;
    bool has_operations;
    ARRAY(int64_t) rank_times; /* per process: when its rank was stated */
};

void nccl_init(struct nccl *nccl, struct translation *translation);

/* Takes the payload of a call that makes or destroys a communicator; ignores any other. */
void nccl_note_rank(struct nccl *nccl, int64_t global_tid, int64_t time, const json_t *payload);

MUST_CHECK int nccl_add_call(struct nccl *nccl, int64_t global_tid, struct span span,
                             const char *name, const struct pair *payload, size_t count);

/* The same for a call that is not translated: its kernel still aligns the clocks. */
MUST_CHECK int nccl_add_unwanted_call(struct nccl *nccl, int64_t global_tid, struct span span,
                                      const char *name, const json_t *payload);

MUST_CHECK int nccl_note_launches(struct nccl *nccl);
void nccl_free(struct nccl *nccl);

#endif
