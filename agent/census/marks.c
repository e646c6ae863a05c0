#include "agent/census/marks.h"

#define LOW_BITS 0x5555555555555555U

bool marks_open(struct marks *marks, const struct heap *heap)
{
    uintptr_t low = heap->low >> MARKS_BLOCK_SHIFT << MARKS_BLOCK_SHIFT;
    *marks = (struct marks){.low = low,
                            .size = heap->high - low,
                            .granule_shift = heap->granule_shift,
                            .block_words = ((size_t)1 << (MARKS_BLOCK_SHIFT - heap->granule_shift)) / MARKS_PER_WORD};
    return pool_add(&marks->blocks, (marks->size >> MARKS_BLOCK_SHIFT) + 1, sizeof(uint32_t));
}

void marks_close(struct marks *marks)
{
    pool_release(&marks->blocks);
    pool_release(&marks->words);
    pool_release(&marks->changed);
}

size_t marks_resident(const struct marks *marks)
{
    return pool_resident(&marks->blocks) + pool_resident(&marks->words) + pool_resident(&marks->changed);
}

uint32_t marks_add_block(struct marks *marks, size_t block)
{
    if (!pool_add(&marks->words, marks->block_words, sizeof(uint64_t)) || !pool_add(&marks->changed, 1, sizeof(bool)))
        return 0;
    return ((uint32_t *)marks->blocks.items)[block] = (uint32_t)marks->changed.count;
}

/* A word that stays the same is not written, so that an unused page takes no memory. */
void marks_turn(struct marks *marks)
{
    bool *changed = marks->changed.items;
    for (size_t place = 0; place < marks->changed.count; place++) {
        uint64_t *words = (uint64_t *)marks->words.items + place * marks->block_words;
        for (size_t i = 0; changed[place] && i < marks->block_words; i++) {
            uint64_t current = words[i] & ~(words[i] >> 1) & LOW_BITS;
            if (current)
                words[i] ^= current * 3;
        }
        changed[place] = false;
    }
}

void marks_level(struct marks *marks, enum mark mark)
{
    uint64_t *words = marks->words.items;
    for (size_t i = 0; i < marks->words.count; i++) {
        if (words[i])
            words[i] = ((words[i] | words[i] >> 1) & LOW_BITS) * mark;
    }
}
