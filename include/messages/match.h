/* Pairs sends with receives: see docs/messages.md. */
#ifndef NSYS2PRV_MESSAGES_MATCH_H
#define NSYS2PRV_MESSAGES_MATCH_H

#include "job/job.h"
#include "store/shelf.h"

struct matches {
    struct shelf *messages;       /* of struct message */
    struct message_counts counts; /* of what is not among them */
    bool lacked_clocks;           /* better clocks may match more */
};

/* Takes a sorter of letters, and replaces the matches. It goes by the job's clocks as they are. */
MUST_CHECK int match_letters(const struct job *job, struct sorter *letters, struct scratch scratch,
                             struct matches *matches, struct error *error);

#endif
