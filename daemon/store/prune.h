/* Shrinks a profile's strings, frames, stacks and origins, of which a JVM can make new ones for ever. */
#ifndef DAEMON_STORE_PRUNE_H
#define DAEMON_STORE_PRUNE_H

#include "daemon/store/idmap.h"
#include "profile/model/profile.h"

/* The class of folded totals whose own class was forgotten too. */
#define PRUNE_OTHER_CLASS "(other)"

/* The memory that a profile's strings, frames, stacks and origins hold. */
size_t prune_measure(const struct profile *profile);

/*
 * Rebuilds them with only what samples, garbage, peaks, `replayed` and `maps` use, and `room` bytes of the largest
 * other totals. The remaining totals move to the empty stack, so their sum stays the same. All ids change, in
 * `replayed` and `maps` too.
 */
void prune_tables(struct profile *profile, struct heap_samples *replayed, struct idmaps *maps, size_t room);

#endif
