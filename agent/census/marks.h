/* Two bits for each object of a heap, kept beside it. Only the parts of the heap that have marks take memory. */
#ifndef AGENT_CENSUS_MARKS_H
#define AGENT_CENSUS_MARKS_H

#include "agent/census/heap.h"

enum mark {
    MARK_NONE,
    MARK_CURRENT, /* only the holder that is being walked has reached it */
    MARK_ONCE,    /* only one earlier holder has */
    MARK_DONE,
    MARKS
};

enum {
    MARKS_BLOCK_SHIFT = 20, /* bytes of the heap */
    MARKS_PER_WORD = 32,
};

struct marks {
    uintptr_t low, size;
    unsigned granule_shift;
    size_t block_words;
    struct pool blocks;  /* for each block of the heap, the place of its words, from 1 */
    struct pool words;   /* block_words at a time */
    struct pool changed; /* a bool for each place: whether a mark has been set there since marks_turn */
};

/* Where an object's mark is kept. It is valid until the next marks_find. */
struct marks_spot {
    uint64_t *word; /* NULL when memory is short */
    bool *changed;
    unsigned shift;
};

bool marks_open(struct marks *marks, const struct heap *heap);
void marks_close(struct marks *marks);
size_t marks_resident(const struct marks *marks);

/* For marks_find. 0 when memory is short. */
uint32_t marks_add_block(struct marks *marks, size_t block);

static inline bool marks_cover(const struct marks *marks, uintptr_t object)
{
    return object - marks->low < marks->size;
}

static inline struct marks_spot marks_find(struct marks *marks, uintptr_t object)
{
    size_t offset = object - marks->low, block = offset >> MARKS_BLOCK_SHIFT;
    uint32_t place = ((const uint32_t *)marks->blocks.items)[block];
    if (!place && !(place = marks_add_block(marks, block)))
        return (struct marks_spot){0};
    size_t granule = (offset & ((1U << MARKS_BLOCK_SHIFT) - 1)) >> marks->granule_shift;
    return (struct marks_spot){(uint64_t *)marks->words.items + (place - 1) * marks->block_words +
                                   granule / MARKS_PER_WORD,
                               (bool *)marks->changed.items + place - 1, granule % MARKS_PER_WORD * 2};
}

/* Has an object's mark and its first bytes fetched into the cache. It takes any address. */
static inline void marks_prefetch(struct marks *marks, uintptr_t object)
{
    if (!marks_cover(marks, object))
        return;
    __builtin_prefetch(marks_find(marks, object).word);
    __builtin_prefetch((const void *)object);
    __builtin_prefetch((const void *)(object + 24));
}

static inline enum mark marks_get(struct marks_spot spot)
{
    return (enum mark)(*spot.word >> spot.shift & 3);
}

static inline void marks_set(struct marks_spot spot, enum mark mark)
{
    *spot.word = (*spot.word & ~((uint64_t)3 << spot.shift)) | (uint64_t)mark << spot.shift;
    *spot.changed = true;
}

/* Turns CURRENT into ONCE. */
void marks_turn(struct marks *marks);

/* Turns every mark but NONE into `mark`, which is NONE or DONE. */
void marks_level(struct marks *marks, enum mark mark);

#endif
