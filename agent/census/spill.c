#include "agent/census/spill.h"

/* An object's mark tells in which half of its granule it starts. */
bool spill_add(struct spill *spill, uintptr_t object)
{
    struct marks_spot spot = marks_find(&spill->marks, object);
    if (!spot.word)
        return false;
    spill->count += marks_get(spot) == MARK_NONE;
    marks_set(spot, object & 8 & ((1U << spill->marks.granule_shift) - 1) ? MARK_ONCE : MARK_CURRENT);
    return true;
}

uintptr_t spill_take(struct spill *spill)
{
    const struct marks *marks = &spill->marks;
    for (;; spill->block = (spill->block + 1) % marks->blocks.count, spill->word = 0) {
        uint32_t place = ((const uint32_t *)marks->blocks.items)[spill->block];
        for (; place && spill->word < marks->block_words; spill->word++) {
            uint64_t *word = (uint64_t *)marks->words.items + (place - 1) * marks->block_words + spill->word;
            if (*word == 0)
                continue;
            unsigned bit = (unsigned)__builtin_ctzll(*word);
            *word &= *word - 1;
            spill->count--;
            size_t granule = spill->word * MARKS_PER_WORD + bit / 2;
            return marks->low + (spill->block << MARKS_BLOCK_SHIFT) + (granule << marks->granule_shift) + bit % 2 * 8;
        }
    }
}
