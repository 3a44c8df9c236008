/* Which inputs there are, and which rank converts each. */
#ifndef NSYS2PRV_CLI_PLAN_H
#define NSYS2PRV_CLI_PLAN_H

#include "cli/options.h"
#include "parallel/team.h"
#include "source/input.h"

/* All zeros is an empty plan. The arrays have an entry for each input. */
struct plan {
    size_t count;
    char **paths;            /* of the reports; NULL where only the stage is given */
    char **kept_paths;       /* of their stages; all NULL if those are not kept */
    const char *kept_folder; /* or NULL */
    bool folder_is_input;
    struct buffer kept_storage;
    struct input *inputs;
    int *owners;
    char *nsys; /* NULL unless this rank has a report to export */
};

/* Collective. Checks every input, deals them out, and finds nsys. */
MUST_CHECK int plan_make(struct plan *plan, const struct team *team, const struct options *options,
                         struct error *error);

/* Collective. Makes these inputs the kept folder's job. plan_make() does so unless the folder is an
 * input: reports are added to one only once they prove to belong. */
MUST_CHECK int plan_list_stages(const struct plan *plan, const struct team *team,
                                struct error *error);

/* Deals the largest inputs first, each to the rank with the least work so far. */
void plan_deal(const struct input *inputs, size_t count, int rank_count, int *owners);

void plan_free(struct plan *plan);

#endif
