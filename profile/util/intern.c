/*
 * Keys are packed into blocks, and found by linear probing. That costs about 20 bytes a key where a uthash entry costs
 * 90, and these sets hold most of what the daemon keeps for a stack.
 */
#include "profile/util/intern.h"

#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

enum {
    FIRST_SLOTS = 16,
    BLOCK_MAX = 64 * 1024,
    KEY_ALIGNMENT = 8,
};

struct intern_entry {
    uint32_t size;
    char key[];
};

struct intern_block {
    struct intern_block *older;
    uint32_t free; /* bytes at the start of `entries`, which fill from the end */
    char entries[];
};

_Static_assert((offsetof(struct intern_block, entries) + sizeof(struct intern_entry)) % KEY_ALIGNMENT == 0,
               "keys must be aligned");

/* The table's address is the seed, so a peer can't choose keys that collide. */
static uint32_t hash_of(const struct intern *set, const void *key, size_t size)
{
    return (uint32_t)XXH3_64bits_withSeed(key, size, (uintptr_t)set->slots);
}

/* The key's slot, or the empty one where it belongs. A slot has id + 1 in the mask's bits, and the hash in the rest. */
static uint32_t *probe(const struct intern *set, uint32_t hash, const void *key, size_t size)
{
    for (uint32_t at = hash;; at++) {
        uint32_t *slot = &set->slots[at & set->mask];
        if (*slot == 0)
            return slot;
        if ((*slot ^ hash) > set->mask)
            continue;
        const struct intern_entry *entry = set->by_id[(*slot & set->mask) - 1];
        if (entry->size == size && memcmp(entry->key, key, size) == 0)
            return slot;
    }
}

static void grow_slots(struct intern *set)
{
    size_t count = set->slots ? 2 * ((size_t)set->mask + 1) : FIRST_SLOTS;
    if (count > UINT32_MAX)
        memory_exhausted();
    free(set->slots);
    set->slots = memory_new(count, sizeof *set->slots);
    set->mask = (uint32_t)count - 1;
    for (uint32_t id = 0; id < set->count; id++) {
        const struct intern_entry *entry = set->by_id[id];
        uint32_t hash = hash_of(set, entry->key, entry->size);
        *probe(set, hash, entry->key, entry->size) = (hash & ~set->mask) | (id + 1);
    }
}

static struct intern_entry *new_entry(struct intern *set, const void *key, size_t size)
{
    size_t needed = roundup(sizeof(struct intern_entry) + size + 1, KEY_ALIGNMENT);
    if (!set->newest || set->newest->free < needed) {
        size_t room = needed + MIN(set->bytes, BLOCK_MAX) / KEY_ALIGNMENT * KEY_ALIGNMENT;
        struct intern_block *block = memory_new(1, sizeof *block + room);
        block->older = set->newest;
        block->free = (uint32_t)room;
        set->newest = block;
    }
    set->newest->free -= (uint32_t)needed;
    struct intern_entry *entry = (void *)(set->newest->entries + set->newest->free);
    entry->size = (uint32_t)size;
    memcpy(entry->key, key, size);
    set->bytes += needed + sizeof(struct intern_entry *) + 2 * sizeof *set->slots;
    return entry;
}

uint32_t intern_add(struct intern *set, const void *key, size_t size)
{
    if (!set->slots || set->count >= set->mask - set->mask / 4)
        grow_slots(set);
    uint32_t hash = hash_of(set, key, size);
    uint32_t *slot = probe(set, hash, key, size);
    if (*slot == 0) {
        set->by_id = memory_grow(set->by_id, &set->capacity, (size_t)set->count + 1, sizeof(struct intern_entry *));
        set->by_id[set->count++] = new_entry(set, key, size);
        *slot = (hash & ~set->mask) | set->count;
    }
    return (*slot & set->mask) - 1;
}

bool intern_find(const struct intern *set, const void *key, size_t size, uint32_t *id)
{
    uint32_t slot = set->slots ? *probe(set, hash_of(set, key, size), key, size) : 0;
    if (slot != 0)
        *id = (slot & set->mask) - 1;
    return slot != 0;
}

const void *intern_key(const struct intern *set, uint32_t id)
{
    return set->by_id[id]->key;
}

size_t intern_size(const struct intern *set, uint32_t id)
{
    return set->by_id[id]->size;
}

void intern_clear(struct intern *set)
{
    while (set->newest) {
        struct intern_block *older = set->newest->older;
        free(set->newest);
        set->newest = older;
    }
    free(set->slots);
    free(set->by_id);
    *set = (struct intern){0};
}
