/* Decides when the option `census` takes one: after an old collection that left the heap fuller than its percentage. */
#ifndef AGENT_FORK_HEAP_FULL_H
#define AGENT_FORK_HEAP_FULL_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed, but for `percent`. */
struct heap_full {
    uint64_t percent;               /* 0 for never */
    uint64_t old_collections, used; /* at the last look that had news */
    uint64_t retry_ms, delay_ms;    /* after one that failed */
    struct {
        uint64_t time_ms, used, reachable;
    } taken; /* the last that succeeded; `used` is 0 before the first */
};

struct heap_full_look {
    uint64_t time_ms, old_collections;
    uint64_t used, max; /* the first is as of the last collection */
    bool exhausted;     /* the JVM is about to throw its first OutOfMemoryError */
};

/* After true, call one of the two below when the census has ended. */
bool heap_full_is_due(struct heap_full *full, struct heap_full_look look);

void heap_full_taken(struct heap_full *full, uint64_t time_ms, uint64_t reachable);
void heap_full_failed(struct heap_full *full, uint64_t time_ms);

#endif
