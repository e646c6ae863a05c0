/* A slot's word is an address, or 0 for none, under a count of the slot's uses. malloc reuses addresses at once. */
#include "agent/native/blocks.h"

#define ADDRESS_BITS (((uint64_t)1 << 48) - 1)

enum {
    WAYS = BLOCKS_WAYS,
    HASHED = WAYS << BLOCKS_BUCKET_BITS,
    POINTS = 8192,
};

_Atomic uint8_t blocks_in_bucket[1 << BLOCKS_BUCKET_BITS];
static _Alignas(64) _Atomic uint64_t slots[HASHED + POINTS];
static _Atomic size_t points_used;
static _Atomic uintptr_t header;

static struct block claim(size_t first, size_t count, uintptr_t address)
{
    for (_Atomic uint64_t *slot = slots + first; slot < slots + first + count; slot++) {
        uint64_t empty = *slot, word = empty | (address & ADDRESS_BITS);
        if (!(empty & ADDRESS_BITS) && atomic_compare_exchange_strong(slot, &empty, word))
            return (struct block){slot, word};
    }
    return (struct block){0};
}

struct block blocks_add(uintptr_t address)
{
    struct block block = claim(blocks_bucket(address) * WAYS, WAYS, address);
    if (block.slot)
        blocks_in_bucket[blocks_bucket(address)]++;
    return block;
}

struct block blocks_add_point(uintptr_t address)
{
    struct block block = claim(HASHED, POINTS, address);
    size_t needed = block.slot ? (size_t)(block.slot - slots) - HASHED + 1 : 0;
    for (size_t used = points_used; used < needed && !atomic_compare_exchange_weak(&points_used, &used, needed);)
        continue;
    return block;
}

void blocks_drop(struct block block)
{
    size_t index = (size_t)(block.slot - slots);
    if (atomic_compare_exchange_strong(block.slot, &block.word, (block.word | ADDRESS_BITS) + 1) && index < HASHED)
        blocks_in_bucket[index / WAYS]--;
}

static struct block find(uintptr_t address)
{
    _Atomic uint64_t *first = slots + blocks_bucket(address) * WAYS;
    for (_Atomic uint64_t *slot = first; address && slot < first + WAYS; slot++) {
        uint64_t word = atomic_load_explicit(slot, memory_order_relaxed);
        if (((word ^ address) & ADDRESS_BITS) == 0)
            return (struct block){slot, word};
    }
    return (struct block){0};
}

void blocks_forget_slowly(uintptr_t address)
{
    struct block block = find(address);
    if (block.slot)
        blocks_drop(block);
}

bool blocks_forget_range(uintptr_t start, size_t length)
{
    bool found = false;
    for (_Atomic uint64_t *slot = slots + HASHED, *end = slot + points_used; slot < end; slot++) {
        uint64_t word = atomic_load_explicit(slot, memory_order_relaxed), address = word & ADDRESS_BITS;
        if (address && address - (start & ADDRESS_BITS) < length) {
            blocks_drop((struct block){slot, word});
            found = true;
        }
    }
    return found;
}

bool blocks_has_ended(struct block block)
{
    return *block.slot != block.word;
}

void blocks_set_header(uintptr_t bytes)
{
    header = bytes;
}

void blocks_mark(struct blocks_marks *marks, uintptr_t address)
{
    struct block block = find(address - header);
    if (block.slot)
        marks->by_bucket[(block.slot - slots) / WAYS] |= (uint8_t)(1 << (block.slot - slots) % WAYS);
}

bool blocks_is_marked(const struct blocks_marks *marks, struct block block)
{
    return marks->by_bucket[(block.slot - slots) / WAYS] >> (block.slot - slots) % WAYS & 1;
}
