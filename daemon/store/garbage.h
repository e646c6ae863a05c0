/* Keeps a profile's `recent`, `frequent` and `collected` as samples die. */
#ifndef DAEMON_STORE_GARBAGE_H
#define DAEMON_STORE_GARBAGE_H

#include "profile/model/profile.h"

struct garbage {
    size_t size;      /* of each of the two stores */
    size_t oldest;    /* where the ring of recent deaths starts */
    double next_draw; /* the collected bytes at which an entry of the reservoir is replaced next */
    unsigned short seed[3];
};

struct garbage garbage_new(size_t size, uint64_t seed);

/* Takes constant time, amortised. Leaves `recent` out of order until garbage_settle. */
void garbage_add(struct garbage *garbage, struct profile *profile, const struct heap_death *death);

void garbage_settle(struct garbage *garbage, struct profile *profile);

/* Makes a new `garbage` go on from a saved profile, whose stores may have another size. */
void garbage_restore(struct garbage *garbage, struct profile *profile);

void garbage_clear(struct garbage *garbage, struct profile *profile);

#endif
