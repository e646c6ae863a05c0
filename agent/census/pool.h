/* A growing array in memory of its own. A census runs in a forked child, where malloc's locks may be held for good. */
#ifndef AGENT_CENSUS_POOL_H
#define AGENT_CENSUS_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. Growing may move the items, and only the pages that are written take memory. */
struct pool {
    void *items;
    size_t count;
    size_t mapped; /* bytes */
};

/* Makes room for that many bytes in all. False when the kernel refuses. */
bool pool_reserve(struct pool *pool, size_t bytes);

/* Appends `count` items and returns the first, or NULL. They are zero unless `pool->count` was once lowered. */
static inline void *pool_add(struct pool *pool, size_t count, size_t item_size)
{
    size_t end = (pool->count + count) * item_size;
    if (end > pool->mapped && !pool_reserve(pool, end))
        return NULL;
    pool->count += count;
    return (char *)pool->items + end - count * item_size;
}

/* Leaves it empty and zeroed. */
void pool_release(struct pool *pool);

/* The memory that its pages take now. */
size_t pool_resident(const struct pool *pool);

/* As qsort, which may call malloc. Not stable. */
void pool_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

#endif
