#include "encoding/nvtx_types.h"

#include "base/buffer.h"

#include <string.h>

enum {
    DEFAULT_START_END_TYPE = 9004,
    BLOCK_SIZE = 100,
    FIRST_FREE_BLOCK = 9700,
    END_OF_FREE_BLOCKS = 81000,
};

struct block {
    uint32_t next, end;
};

static const struct {
    const char *list;
    struct block block;
} FIXED_BLOCKS[] = {
    {"NVTX NCCL", {9500, 9501}}, /* 9501 to 9599 are kept for NCCL's payloads */
    {"NVTX Default", {9600, 9700}},
    {"NVTX neSmiK", {81000, 81100}},
};

/* Views find a type by its label, in which these two characters are syntax. */
static char *without_view_syntax(char *label)
{
    for (char *at = strpbrk(label, "\"*"); at != NULL; at = strpbrk(at, "\"*"))
        *at = *at == '"' ? '\'' : '_';
    return label;
}

struct event_type nvtx_type(const char *domain, const char *category, bool start_end)
{
    char *list = format_string("NVTX %s", domain != NULL ? domain : "Default");
    const char *category_name = category != NULL ? category : "default";
    struct event_type type = {
        .label = without_view_syntax(format_string("%s domain %s category%s", list, category_name,
                                                   start_end ? " start/end" : "")),
        .category = CATEGORY_NVTX,
        .list = list,
    };

    /* Decided by the names, so that types with one label are always numbered alike. */
    bool plain = strcmp(category_name, "default") == 0;
    if (!start_end)
        type.numbering = plain ? NUMBERING_NVTX_DOMAIN : NUMBERING_NVTX_CATEGORY;
    else if (plain && strcmp(list, "NVTX Default") == 0)
        type.number = DEFAULT_START_END_TYPE;
    else
        type.numbering = NUMBERING_POOL;
    return type;
}

void nvtx_type_free(struct event_type *type)
{
    free((char *)type->label);
    free((char *)type->list);
}

static struct block take_block(const char *list, uint32_t *next_free)
{
    for (size_t i = 0; i < COUNT_OF(FIXED_BLOCKS); i++) {
        if (strcmp(list, FIXED_BLOCKS[i].list) == 0)
            return FIXED_BLOCKS[i].block;
    }
    if (*next_free == END_OF_FREE_BLOCKS)
        return (struct block){0, 0};
    *next_free += BLOCK_SIZE;
    return (struct block){*next_free - BLOCK_SIZE, *next_free};
}

void nvtx_number_types(struct event_type *types, size_t count)
{
    uint32_t next_free = FIRST_FREE_BLOCK;
    const char *list = "";
    struct block block = {0, 0};
    uint32_t domain_number = 0;

    for (size_t i = 0; i < count; i++) {
        struct event_type *type = &types[i];
        if (type->category != CATEGORY_NVTX || type->list == NULL)
            continue;
        if (strcmp(type->list, list) != 0) {
            list = type->list;
            block = take_block(list, &next_free);
            domain_number = block.next++;
        }
        if (type->numbering == NUMBERING_NVTX_DOMAIN)
            type->number = domain_number;
        else if (type->numbering == NUMBERING_NVTX_CATEGORY && block.next < block.end)
            type->number = block.next++;
    }
}
