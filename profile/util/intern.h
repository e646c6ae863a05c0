/* A set of byte strings, each with a dense id in order of arrival. */
#ifndef PROFILE_UTIL_INTERN_H
#define PROFILE_UTIL_INTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct intern_block;
struct intern_entry;

/* Starts zeroed. */
struct intern {
    uint32_t count;
    size_t bytes; /* the memory that it holds, about */
    struct intern_entry **by_id;
    size_t capacity;
    uint32_t *slots; /* mask + 1 of them */
    uint32_t mask;
    struct intern_block *newest;
};

/* The key's id. A new key is copied, and gets the id `count`. */
uint32_t intern_add(struct intern *set, const void *key, size_t size);

bool intern_find(const struct intern *set, const void *key, size_t size, uint32_t *id);

/* The key is aligned to 8 bytes and followed by a zero byte. It stays in place until the set is cleared. */
const void *intern_key(const struct intern *set, uint32_t id);

size_t intern_size(const struct intern *set, uint32_t id);

/* Frees all keys, and leaves an empty set. */
void intern_clear(struct intern *set);

#endif
