/*
 * The references that the walk has yet to follow. The oldest comes first, so that paths are the shortest. Past a limit
 * the newest does, which finishes what has been begun and so bounds the memory.
 */
#ifndef AGENT_CENSUS_FRONTIER_H
#define AGENT_CENSUS_FRONTIER_H

#include "agent/census/pool.h"

#include <stdint.h>

struct frontier_entry {
    uintptr_t target;
    uint32_t label;
    uint32_t from;
};

/* Starts zeroed, but for `limit`. */
struct frontier {
    struct pool ring;
    size_t capacity; /* a power of two */
    size_t first, count;
    size_t limit;
};

/* For frontier_push. */
bool frontier_grow(struct frontier *frontier);

/* False when memory is short. */
static inline bool frontier_push(struct frontier *frontier, struct frontier_entry entry)
{
    if (frontier->count == frontier->capacity && !frontier_grow(frontier))
        return false;
    struct frontier_entry *ring = frontier->ring.items;
    ring[(frontier->first + frontier->count++) & (frontier->capacity - 1)] = entry;
    return true;
}

/* It must not be empty. */
static inline struct frontier_entry frontier_pop(struct frontier *frontier)
{
    const struct frontier_entry *ring = frontier->ring.items;
    size_t at = --frontier->count >= frontier->limit ? frontier->first + frontier->count : frontier->first++;
    return ring[at & (frontier->capacity - 1)];
}

void frontier_release(struct frontier *frontier);

#endif
