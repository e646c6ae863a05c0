#include "profile/intern.h"

#include "profile/memory.h"

#include <xxhash.h>

#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)XXH3_64bits(key, size))
#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

struct intern_entry {
    UT_hash_handle hh;
    uint32_t id;
    _Alignas(8) char key[];
};

uint32_t intern_add(struct intern *set, const void *key, size_t size)
{
    uint32_t id = 0;
    if (intern_find(set, key, size, &id))
        return id;
    struct intern_entry *entry = memory_new(1, sizeof *entry + size + 1);
    entry->id = set->count++;
    memcpy(entry->key, key, size);
    HASH_ADD_KEYPTR(hh, set->table, entry->key, size, entry);
    set->by_id = memory_grow(set->by_id, &set->capacity, set->count, sizeof(struct intern_entry *));
    set->by_id[entry->id] = entry;
    set->bytes += sizeof *entry + size + 4 * sizeof(void *);
    return entry->id;
}

bool intern_find(const struct intern *set, const void *key, size_t size, uint32_t *id)
{
    struct intern_entry *entry = NULL;
    HASH_FIND(hh, set->table, key, size, entry);
    if (entry)
        *id = entry->id;
    return entry != NULL;
}

const void *intern_key(const struct intern *set, uint32_t id)
{
    return set->by_id[id]->key;
}

size_t intern_size(const struct intern *set, uint32_t id)
{
    return set->by_id[id]->hh.keylen;
}

void intern_clear(struct intern *set)
{
    HASH_CLEAR(hh, set->table);
    for (uint32_t id = 0; id < set->count; id++)
        free(set->by_id[id]);
    free(set->by_id);
    *set = (struct intern){0};
}
