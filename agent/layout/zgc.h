/*
 * Turns ZGC's coloured pointers into addresses. A pointer that no thread has loaded since its object moved is stale,
 * and the collector's forwarding tables say where the object is now. They are only read.
 */
#ifndef AGENT_LAYOUT_ZGC_H
#define AGENT_LAYOUT_ZGC_H

#include "agent/layout/memory.h"

enum zgc_kind {
    ZGC_NONE,
    ZGC_JDK11, /* the forwarding tables are in the pages */
    ZGC_SINGLE,
    ZGC_GENERATIONAL,
};

struct zgc {
    enum zgc_kind kind;
    uintptr_t offset_mask;
    uintptr_t good_mask, weak_bad_mask, phase; /* the addresses of variables */
    uintptr_t small_shift;                     /* likewise; for JDK 11 */
    uintptr_t tables[2];                       /* by granule. With generations, the young one's and the old one's */
    uint64_t start, shift, length, entries;    /* offsets in what a table points to */

    bool (*go_on)(void *context); /* asked while it waits for the collector */
    void *context;
};

/* For a JVM that runs ZGC. `heap` is its CollectedHeap. False if it is not as expected. */
bool zgc_prepare(struct zgc *zgc, const struct memory *memory, uintptr_t heap);

/* The addresses that zgc_address may give. They can change with each pause of the collector. */
void zgc_bounds(const struct zgc *zgc, uintptr_t *low, uintptr_t *high);

/*
 * 0 for null, and an address outside the heap if it can't be told. Without generations the collector goes on moving
 * objects during a pause, and `wait` lets it finish with this one, which must be alive.
 */
uintptr_t zgc_address(const struct zgc *zgc, const struct memory *memory, uint64_t pointer, bool wait);

/*
 * A word of a stack chunk as a pointer, or 0 if it can't be one. With generations a chunk may hold plain addresses, and
 * has one `colour` for them all.
 */
uint64_t zgc_colour(const struct zgc *zgc, uint64_t value, uint64_t colour);

#endif
