#include "clock/links.h"

void links_init(struct links *links, struct scratch scratch, struct error *error)
{
    *links =
        (struct links){.all = shelf_create(scratch, "links", sizeof(struct clock_link), error)};
}

void links_add(struct links *links, struct edge edge, enum evidence evidence, int64_t earlier,
               int64_t later)
{
    uint32_t index = dictionary_add(&links->edge_keys, &edge, sizeof edge);
    if (index == links->edges.count)
        array_push(&links->edges, edge);
    shelf_push(links->all, &(struct clock_link){earlier, later, index, (uint16_t)evidence, false});
}

void links_free(struct links *links)
{
    shelf_destroy(links->all);
    dictionary_free(&links->edge_keys);
    array_free(&links->edges);
}
