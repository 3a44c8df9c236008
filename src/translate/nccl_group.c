#include "translate/nccl_group.h"

#include "encoding/payload_types.h"

const struct pair *nccl_find(const struct catalog *catalog, const struct pair *pairs, size_t count,
                             uint32_t number)
{
    for (size_t i = 0; i < count; i++) {
        if (catalog->types.items[pairs[i].type].number == number)
            return &pairs[i];
    }
    return NULL;
}

bool nccl_is_operation(const struct catalog *catalog, const struct pair *payload, size_t count)
{
    return nccl_find(catalog, payload, count, NCCL_SIZE) != NULL;
}

void nccl_group_add(struct nccl_group *group, const struct pair *payload, size_t count)
{
    array_push(&group->operations,
               (struct nccl_operation){.first = group->pairs.count, .count = count});
    pairs_append(&group->pairs, payload, count);
}

static int compare_communicators(const void *first, const void *second)
{
    const struct nccl_operation *a = first;
    const struct nccl_operation *b = second;
    int order = COMPARE(a->communicator, b->communicator);
    return order != 0 ? order : COMPARE(a->first, b->first);
}

/* NCCL fuses a communicator's operations into one kernel, and launches in order of their IDs.
 * Returns the count of communicators. */
static size_t divide_by_communicator(struct nccl_group *group, const struct catalog *catalog)
{
    struct nccl_operation *operations = group->operations.items;
    for (size_t i = 0; i < group->operations.count; i++) {
        const struct pair *id = nccl_find(catalog, &group->pairs.items[operations[i].first],
                                          operations[i].count, NCCL_COMMUNICATOR_ID);
        operations[i].communicator = id != NULL ? (uint64_t)id->value : 0;
    }
    array_sort(&group->operations, compare_communicators);

    size_t launch = 0;
    for (size_t i = 0; i < group->operations.count; i++) {
        launch += i > 0 && operations[i].communicator != operations[i - 1].communicator;
        operations[i].launch = launch;
    }
    return launch + 1;
}

void nccl_group_divide(struct nccl_group *group, size_t launch_count,
                       struct translation *translation)
{
    size_t count = group->operations.count;
    if (count == 0 || launch_count <= 1 ||
        divide_by_communicator(group, &translation->report.catalog) == launch_count)
        return;

    /* One thread drives several GPUs, or this NCCL does not name its communicators. */
    for (size_t i = 0; i < count; i++)
        group->operations.items[i].launch = i;
    group->unclear = launch_count != count;
    if (group->unclear)
        translation->report.shortfalls[SHORTFALL_NCCL_GROUP_UNCLEAR] += (int64_t)launch_count;
}

/* Keeps those details that the operation has too; but adds its size. */
static void fuse(pair_list *details, const struct pair *pairs, size_t count, uint32_t size_type)
{
    size_t kept = 0;
    for (size_t i = 0; i < details->count; i++) {
        struct pair detail = details->items[i];
        const struct pair *own = pairs_find(pairs, count, detail.type);
        if (own != NULL && detail.type == size_type)
            detail.value = (int64_t)((uint64_t)detail.value + (uint64_t)own->value);
        else if (own == NULL || own->value != detail.value)
            continue;
        details->items[kept++] = detail;
    }
    details->count = kept;
}

/* The operations are in order of launch. */
static size_t first_of_launch(const struct nccl_group *group, size_t launch)
{
    size_t low = 0;
    for (size_t high = group->operations.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (group->operations.items[middle].launch < launch)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void nccl_group_describe(const struct nccl_group *group, size_t launch,
                         struct translation *translation, pair_list *details)
{
    uint32_t size_type = translation_type(translation, nccl_type(NCCL_SIZE));
    int64_t fused = 0;
    details->count = 0;
    size_t first = group->unclear ? 0 : first_of_launch(group, launch);
    size_t end = group->unclear ? group->operations.count : first_of_launch(group, launch + 1);
    for (size_t i = first; i < end; i++) {
        const struct nccl_operation *operation = &group->operations.items[i];
        const struct pair *pairs = &group->pairs.items[operation->first];
        if (fused++ > 0) {
            fuse(details, pairs, operation->count, size_type);
            continue;
        }
        for (size_t j = 0; j < operation->count; j++) {
            if (!group->unclear || pairs[j].type != size_type)
                array_push(details, pairs[j]);
        }
    }
    if (!group->unclear)
        array_push(
            details,
            (struct pair){translation_type(translation, nccl_type(NCCL_OPERATION_COUNT)), fused});
}

void nccl_group_clear(struct nccl_group *group)
{
    group->operations.count = group->pairs.count = 0;
    group->unclear = false;
}

void nccl_group_free(struct nccl_group *group)
{
    array_free(&group->operations);
    array_free(&group->pairs);
}
