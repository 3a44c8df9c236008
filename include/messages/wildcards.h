/* Matches the channels from which a receiver's wildcards may have taken messages. */
#ifndef NSYS2PRV_MESSAGES_WILDCARDS_H
#define NSYS2PRV_MESSAGES_WILDCARDS_H

#include "messages/channel.h"

/* The desk holds the wildcards, as its first receives, and these channels' endpoints. The channels
 * are sorted by sender and tag. Wildcards that end after `horizon` may have taken unrecorded sends.
 */
MUST_CHECK int wildcards_match(struct desk *desk, struct shelf *channels, size_t wildcard_count,
                               int64_t horizon, struct scratch scratch, struct error *error);

#endif
