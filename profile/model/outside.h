/*
 * The samples from outside the Java heap, by kind. They have the form of heap samples and are counted under the same
 * origins, whose class is then what wire_outside calls the name. Those origins have no totals of the heap.
 */
#ifndef PROFILE_MODEL_OUTSIDE_H
#define PROFILE_MODEL_OUTSIDE_H

#include "profile/model/heap_sample.h"
#include "wire/records.h"

struct outside_kind {
    struct heap_samples samples; /* by rising number. In the daemon some may have ended, and have no live weight */
    size_t ended;
    struct estimate *allocated; /* by origin; origins past the last have none */
    size_t allocated_count, capacity;
};

/* Starts zeroed. */
struct outside {
    struct outside_kind kinds[WIRE_KINDS];
};

void outside_clear(struct outside *outside);
void outside_clear_totals(struct outside *outside);
size_t outside_measure(const struct outside *outside);

/* The total of an origin, which is added if there is none yet. */
struct estimate *outside_total(struct outside_kind *kind, uint32_t origin);

/* Ignores a number that it does not have. */
void outside_end(struct outside *outside, uint64_t number);

/* Removes the samples that have ended. */
void outside_settle(struct outside *outside);

#endif
