#include "agent/census/map.h"

enum {
    FIRST_SLOTS = 1024
};

static bool grow(struct map *map)
{
    struct map larger = {.slots.count = map->slots.count, .mask = map->mask ? map->mask * 2 + 1 : FIRST_SLOTS - 1};
    if (!pool_reserve(&larger.slots, (larger.mask + 1) * sizeof(struct map_slot)))
        return false;
    const struct map_slot *slots = map->slots.items;
    for (size_t i = 0; slots && i <= map->mask; i++) {
        if (slots[i].key)
            *map_slot(&larger, slots[i].key) = slots[i];
    }
    map_release(map);
    *map = larger;
    return true;
}

bool map_put(struct map *map, uint64_t key, uint32_t id)
{
    if (map->slots.count >= map->mask / 3 * 2 && !grow(map))
        return false;
    struct map_slot *slot = map_slot(map, key);
    map->slots.count += slot->key == 0;
    *slot = (struct map_slot){key, id};
    return true;
}

void map_release(struct map *map)
{
    pool_release(&map->slots);
    map->mask = 0;
}
