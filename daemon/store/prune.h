/* Bounds a store's strings, frames, stacks and origins, of which a JVM can make new ones for ever. */
#ifndef DAEMON_STORE_PRUNE_H
#define DAEMON_STORE_PRUNE_H

#include "daemon/store/idmap.h"
#include "daemon/store/store.h"

/* The class of folded totals whose own class was forgotten too. */
#define PRUNE_OTHER_CLASS "(other)"

/* The memory that a profile's strings, frames, stacks and origins hold. */
size_t prune_measure(const struct profile *profile);

/*
 * Once they have grown by the store's limit, rebuilds them with only what samples, garbage, peaks and
 * `maps` use, and the largest other totals. The remaining totals move to the empty stack, so their sum stays the same.
 * All ids change, in `maps` too.
 */
void prune_if_due(struct store *store, struct idmaps *maps);

#endif
