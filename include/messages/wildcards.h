/* Matches the channels from which a receiver's wildcards may have taken messages. */
#ifndef NSYS2PRV_MESSAGES_WILDCARDS_H
#define NSYS2PRV_MESSAGES_WILDCARDS_H

#include "messages/channel.h"

/* For each communicator, until when all its members' sends were recorded. The caller frees it. */
ALLOCATES int64_t *wildcards_horizons(const struct job *job);

/* The desk holds the wildcards, as its first receives, and these channels' endpoints. The channels
 * are sorted by sender and tag.
 */
MUST_CHECK int wildcards_match(struct desk *desk, struct shelf *channels, size_t wildcard_count,
                               const int64_t *horizons, struct scratch scratch,
                               struct error *error);

#endif
