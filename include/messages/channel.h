/* A channel is one sender, receiver, communicator and tag. Its messages do not overtake one
 * another, so its receives take its sends in order. */
#ifndef NSYS2PRV_MESSAGES_CHANNEL_H
#define NSYS2PRV_MESSAGES_CHANNEL_H

#include "messages/routes.h"
#include "store/shelf.h"

#define NO_PARTNER SIZE_MAX

/* A send or a receive, as it is matched. */
struct endpoint {
    struct letter letter;
    int64_t began, waited, done; /* in the trace: its call's start, and its wait's start and end */
    size_t partner, channel;
    enum outcome_reason outcome; /* of a receive: OUTCOME_DRAWN unless it took no recorded send */
    enum basis basis;
    bool racing; /* with another thread on its channel, so their order is not known */
};

/* The endpoints at hand, all of one receiver. */
struct desk {
    const struct job *job;
    struct shelf *sends, *receives;
    struct message_counts *counts;
    bool lacked_clocks; /* some channel needed to compare times, and could not */
};

/* These last until the next use of their shelf. */
static inline const struct endpoint *send_at(struct desk *desk, size_t index)
{
    return shelf_read(desk->sends, index);
}

static inline const struct endpoint *receive_at(struct desk *desk, size_t index)
{
    return shelf_read(desk->receives, index);
}

static inline void set_outcome(struct shelf *endpoints, size_t index, enum outcome_reason outcome)
{
    ((struct endpoint *)shelf_edit(endpoints, index))->outcome = outcome;
}

struct channel {
    uint32_t sender, receiver; /* a membership and a task */
    int32_t tag;
    size_t first_send, end_send, first_receive, end_receive;
    size_t cancellable; /* of its receives */

    /* Whether both captures hold all of the channel before, and after, what they show. */
    bool from_start, to_end;
    struct span sender_seen, receiver_seen; /* when their calls were recorded, in the trace */
    int64_t doubt;                          /* between their clocks; it may be UNLIMITED */

    size_t next_send; /* the first that no receive has taken */
};

/* Sends less receives. */
static inline int64_t channel_surplus(const struct channel *channel)
{
    return (int64_t)(channel->end_send - channel->first_send) -
           (int64_t)(channel->end_receive - channel->first_receive);
}

/* When the task's MPI calls were recorded, in the trace; without limit from MPI_Init or to the end.
 */
struct span task_seen(const struct job *job, uint32_t task);

/* Fills in the rest, given whose it is and where its endpoints lie. */
void channel_study(struct desk *desk, struct channel *channel);

/* Whether the receive can have taken the next send, by their times and sizes. */
bool channel_offers(struct desk *desk, const struct channel *channel,
                    const struct endpoint *receive);

void channel_pair(struct desk *desk, size_t send, size_t receive, enum basis basis);

/* Notes that a receive took nothing, and doubts those before it, from `first` on, that may have
 * been the one to take nothing instead. */
void channel_note_empty(struct desk *desk, size_t first, size_t receive);

/* Gives a receive of the channel its next send, if it can have had it; and returns whether it did.
 */
bool channel_serve(struct desk *desk, struct channel *channel, size_t receive, bool may_be_empty);

/* For a channel from which no wildcard can have taken anything. */
void channel_match(struct desk *desk, struct channel *channel);

#endif
