/* From the ids that an agent gave its strings, frames and stacks to those of a profile. */
#ifndef DAEMON_STORE_IDMAP_H
#define DAEMON_STORE_IDMAP_H

#include "profile/util/intern.h"

/* Starts zeroed. */
struct idmap {
    struct intern keys;
    uint32_t *values; /* keys.count of them */
    size_t capacity;
};

/* All that one connection has defined. */
struct idmaps {
    struct idmap strings, frames, stacks;
};

void idmap_put(struct idmap *map, uint64_t key, uint32_t value);
bool idmap_get(const struct idmap *map, uint64_t key, uint32_t *value);

/* Frees the entries, and leaves the maps empty. */
void idmaps_clear(struct idmaps *maps);

#endif
