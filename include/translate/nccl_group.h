/* The operations of one NCCL group, and how they divide among the kernels that it launched. A lone
 * operation is a group of one. */
#ifndef NSYS2PRV_TRANSLATE_NCCL_GROUP_H
#define NSYS2PRV_TRANSLATE_NCCL_GROUP_H

#include "encoding/payload_types.h"
#include "translate/translation.h"

struct nccl_operation {
    size_t first, count; /* of its pairs */
    uint64_t communicator;
    size_t launch;
};

/* All zeros is an empty group. */
struct nccl_group {
    ARRAY(struct nccl_operation) operations;
    pair_list pairs;
    bool unclear; /* any operation may be in any kernel */
};

/* The pair whose type has this fixed number, or NULL. */
const struct pair *nccl_find(const struct catalog *catalog, const struct pair *pairs, size_t count,
                             uint32_t number);

/* The value under the key that has this fixed number, or 0. */
static inline int64_t nccl_integer(const json_t *payload, uint32_t number)
{
    return json_integer_value(json_object_get(payload, nccl_key_of(number)));
}

/* Whether a call with this payload moves data. */
bool nccl_is_operation(const struct catalog *catalog, const struct pair *payload, size_t count);

void nccl_group_add(struct nccl_group *group, const struct pair *payload, size_t count);
void nccl_group_divide(struct nccl_group *group, size_t launch_count,
                       struct translation *translation);

/* Replaces `details` with those of one kernel: the sum of its operations' sizes, their count, and
 * whatever else they agree on. In an unclear group, only what all operations agree on. */
void nccl_group_describe(const struct nccl_group *group, size_t launch,
                         struct translation *translation, pair_list *details);

void nccl_group_clear(struct nccl_group *group);
void nccl_group_free(struct nccl_group *group);

#endif
