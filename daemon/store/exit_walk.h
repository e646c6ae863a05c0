/*
 * Settles what is live from the agent's walk of the heap at the JVM's exit.
 *
 * By then the variables of `main` are gone, and shutdown hooks have let go of more. So an object that the walk did not
 * reach is garbage only where its origin gives evidence of that. Any other origin stays as the last collection left it.
 */
#ifndef DAEMON_STORE_EXIT_WALK_H
#define DAEMON_STORE_EXIT_WALK_H

#include "daemon/store/store.h"

/* `unreached` holds sample numbers, rising. No sample may be added afterwards. */
void exit_walk_settle(struct store *store, const uint64_t *unreached, size_t count, int64_t time_ms);

#endif
