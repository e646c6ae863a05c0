/*
 * The addresses of the sampled blocks of native memory. Every free looks here, so it is a global of a fixed size, and
 * takes no lock. A forked child may use its copy.
 */
#ifndef AGENT_NATIVE_BLOCKS_H
#define AGENT_NATIVE_BLOCKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BLOCKS_BUCKET_BITS = 14,
    BLOCKS_WAYS = 8, /* one cache line */
};

/* It lasts for as long as its slot has that word. */
struct block {
    _Atomic uint64_t *slot; /* NULL where there was no room */
    uint64_t word;
};

/* A block of malloc, and one byte of a mapping, of which any part may be unmapped. */
struct block blocks_add(uintptr_t address);
struct block blocks_add_point(uintptr_t address);

extern _Atomic uint8_t blocks_in_bucket[1 << BLOCKS_BUCKET_BITS];
void blocks_forget_slowly(uintptr_t address);

static inline size_t blocks_bucket(uintptr_t address)
{
    return address * 0x9e3779b97f4a7c15U >> (64 - BLOCKS_BUCKET_BITS);
}

/* Before the memory is given back, since then another thread may get the same address. */
static inline void blocks_forget(uintptr_t address)
{
    if (atomic_load_explicit(&blocks_in_bucket[blocks_bucket(address)], memory_order_relaxed))
        blocks_forget_slowly(address);
}

/* The same for points. Returns whether there was one. */
bool blocks_forget_range(uintptr_t start, size_t length);

bool blocks_has_ended(struct block block);
void blocks_drop(struct block block);

/*
 * A census, also in a child, marks the blocks of the direct buffers that it reaches. Their memory starts after a
 * header if the JVM tracks its native memory.
 */
struct blocks_marks {
    uint8_t by_bucket[1 << BLOCKS_BUCKET_BITS]; /* a bit for each way */
};
void blocks_set_header(uintptr_t bytes);
void blocks_mark(struct blocks_marks *marks, uintptr_t address);
bool blocks_is_marked(const struct blocks_marks *marks, struct block block);

#endif
