#include "daemon/store/idmap.h"

#include "profile/util/memory.h"

#include <stdlib.h>

void idmap_put(struct idmap *map, uint64_t key, uint32_t value)
{
    uint32_t index = intern_add(&map->keys, &key, sizeof key);
    map->values = memory_grow(map->values, &map->capacity, map->keys.count, sizeof *map->values);
    map->values[index] = value;
}

bool idmap_get(const struct idmap *map, uint64_t key, uint32_t *value)
{
    uint32_t index = 0;
    if (!intern_find(&map->keys, &key, sizeof key, &index))
        return false;
    *value = map->values[index];
    return true;
}

static void clear(struct idmap *map)
{
    intern_clear(&map->keys);
    free(map->values);
    *map = (struct idmap){0};
}

void idmaps_clear(struct idmaps *maps)
{
    clear(&maps->strings);
    clear(&maps->frames);
    clear(&maps->stacks);
}
