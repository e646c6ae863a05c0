#include "agent/census/frontier.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 1024
};

bool frontier_grow(struct frontier *frontier)
{
    size_t old = frontier->capacity, capacity = old ? old * 2 : FIRST_CAPACITY;
    if (!pool_reserve(&frontier->ring, capacity * sizeof(struct frontier_entry)))
        return false;
    struct frontier_entry *ring = frontier->ring.items;
    frontier->first &= old ? old - 1 : 0;
    memcpy(ring + old, ring, frontier->first * sizeof *ring); /* those that had wrapped around */
    frontier->capacity = capacity;
    return true;
}

void frontier_release(struct frontier *frontier)
{
    pool_release(&frontier->ring);
    *frontier = (struct frontier){.limit = frontier->limit};
}
