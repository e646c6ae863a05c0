/* A hash table from nonzero keys to nonzero ids, in a pool. */
#ifndef AGENT_CENSUS_MAP_H
#define AGENT_CENSUS_MAP_H

#include "agent/census/pool.h"

#include <stdint.h>

struct __attribute__((packed, aligned(4))) map_slot {
    uint64_t key;
    uint32_t id;
};

/* Starts zeroed. */
struct map {
    struct pool slots; /* its count is that of the keys */
    size_t mask;
};

static inline struct map_slot *map_slot(const struct map *map, uint64_t key)
{
    struct map_slot *slots = map->slots.items;
    size_t at = (size_t)(key * 0x9e3779b97f4a7c15U >> 32) & map->mask;
    while (slots[at].key != key && slots[at].key != 0)
        at = (at + 1) & map->mask;
    return &slots[at];
}

/* 0 if the key is not there. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->mask ? map_slot(map, key)->id : 0;
}

/* Adds or replaces. False when memory is short. */
bool map_put(struct map *map, uint64_t key, uint32_t id);

void map_release(struct map *map);

#endif
