#include "agent/layout/keys.h"

enum {
    KEYS_MAX = 1 << 17,
    /* A key's id is one of these, or its text plus UNNAMED. */
    OPEN = 1,
    UNNAMED = 2,
};

void keys_want(struct keys *keys, uintptr_t key)
{
    if (key && keys->names.slots.count < KEYS_MAX && !map_get(&keys->names, key))
        map_put(&keys->names, key, OPEN);
}

void keys_offer(struct keys *keys, const struct labels *labels, uintptr_t key, uint32_t label)
{
    struct label field = labels_get(labels, label);
    if (map_get(&keys->names, key) == OPEN && (field.kind == WIRE_LINK_STATIC || field.kind == WIRE_LINK_FIELD))
        map_slot(&keys->names, key)->id = field.text + UNNAMED;
}

uint32_t keys_use(struct keys *keys, uintptr_t key)
{
    uint32_t id = map_get(&keys->names, key);
    if (id == OPEN)
        map_slot(&keys->names, key)->id = UNNAMED;
    return id > UNNAMED ? id - UNNAMED : 0;
}
