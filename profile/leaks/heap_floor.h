/*
 * Growth that only the JVM's own figure shows. Generational ZGC vouches for a sample many seconds after its birth, so
 * its collections see nothing of a backlog whose objects die sooner. What they leave in use still rises.
 */
#ifndef PROFILE_LEAKS_HEAP_FLOOR_H
#define PROFILE_LEAKS_HEAP_FLOOR_H

#include "profile/leaks/growth.h"
#include "profile/model/history.h"

enum {
    HEAP_FLOOR_LATE_MS = 2000 /* a collection is late if the samples that it vouches for are older than this */
};

/* All false and 0 under a collector that vouches for its samples at once. */
struct heap_floor {
    double lag_ms;        /* how old the samples were that the last late collection vouched for */
    bool may_rise;        /* it rose lately */
    bool rises;           /* steadily, and up to the last collection; only then is the rest set */
    double bytes;         /* by how much */
    struct growth growth; /* how fast */
};

struct heap_floor heap_floor_of(const struct history *history, double from_ms, double to_ms);

#endif
