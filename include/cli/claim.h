/* One job's claim on an output name: a file that names the job's draft folder, and that the job
 * keeps touching. This needs no file locks, which many cluster file systems lack, and no clocks
 * that agree. */
#ifndef NSYS2PRV_CLI_CLAIM_H
#define NSYS2PRV_CLI_CLAIM_H

#include "base/ticker.h"

/* All zeros is none. */
struct claim {
    char *path;
    int file;
    struct ticker heartbeat;
};

/* `draft_folder` is `prefix` and a unique ending. Refuses if a running job has the claim. That of a
 * dead one is taken over, and its draft folder removed. */
MUST_CHECK int claim_take(struct claim *claim, const char *prefix, const char *draft_folder,
                          struct error *error);

/* Fails if another job took this one for dead, as it may while this one is suspended. */
MUST_CHECK int claim_check(const struct claim *claim, struct error *error);

/* Gives the name free. Any thread may call it. */
void claim_withdraw(const struct claim *claim);

void claim_free(struct claim *claim);

#endif
