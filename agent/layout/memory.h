/* The addresses that can be read, so that a bad pointer or a wrong assumption gives a zero and not a crash. */
#ifndef AGENT_LAYOUT_MEMORY_H
#define AGENT_LAYOUT_MEMORY_H

#include "agent/census/pool.h"

#include <stdint.h>
#include <string.h>

struct memory_range {
    uintptr_t start, end;
};

/* Starts zeroed. */
struct memory {
    struct pool ranges;  /* rising, and no two touch */
    uintptr_t low, high; /* around all that is mapped, readable or not */
    unsigned loads;
    bool no_files; /* set this to leave out the mappings of files */
};

/* Takes the part of /proc/self/maps between two addresses, in place of what it had. */
bool memory_load(struct memory *memory, uintptr_t low, uintptr_t high);

/* How many bytes can be read from there on. */
static inline uint64_t memory_room(const struct memory *memory, uintptr_t address)
{
    const struct memory_range *range = memory->ranges.items;
    size_t count = memory->ranges.count;
    if (count == 0)
        return 0;
    for (; count > 1; count -= count / 2)
        range += range[count / 2].start <= address ? count / 2 : 0;
    return address >= range->start && address < range->end ? range->end - address : 0;
}

/* HotSpot's addresses are numbers to us until this. */
static inline const void *memory_pointer(uintptr_t address)
{
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* An unsigned number of 1, 2, 4 or 8 bytes, where the caller knows that it can be read. */
static inline uint64_t memory_peek(uintptr_t address, size_t size)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } value = {0};
    memcpy(&value, memory_pointer(address), size);
    return size == 8 ? value.u64 : size == 4 ? value.u32 : size == 2 ? value.u16 : value.u8;
}

/* The same anywhere: 0 if it can't be read. So a chain of these may run through a null pointer. */
static inline uint64_t memory_get(const struct memory *memory, uintptr_t address, size_t size)
{
    return memory_room(memory, address) >= size ? memory_peek(address, size) : 0;
}

#endif
