/*
 * A set of objects that wait for the walk, at two bits for each possible one. In a graph whose objects all refer to
 * each other, a line of waiting references would be larger than the heap.
 */
#ifndef AGENT_CENSUS_SPILL_H
#define AGENT_CENSUS_SPILL_H

#include "agent/census/marks.h"

/* Starts zeroed, with its marks opened. */
struct spill {
    struct marks marks;
    size_t count;
    size_t block, word; /* where spill_take goes on */
};

/* For an object that the marks cover, and that is aligned to 8 bytes. False when memory is short. */
bool spill_add(struct spill *spill, uintptr_t object);

/* It must not be empty. */
uintptr_t spill_take(struct spill *spill);

#endif
