/* Allocation for the daemon and the command, which end when memory runs out. The agent must never use it. */
#ifndef PROFILE_UTIL_MEMORY_H
#define PROFILE_UTIL_MEMORY_H

#include <stddef.h>

/* Says so on stderr and exits with status 1. */
_Noreturn void memory_exhausted(void);

/* `count` zeroed items. Never NULL. */
void *memory_new(size_t count, size_t size);

/* Returns `items`, moved if need be, with room for at least `needed`. New room is not zeroed. */
void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size);

/* A new string, as printf would print it. */
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
