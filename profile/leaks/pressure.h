/* Whether a JVM is out of memory or nearly so, as of its last report. docs/verdicts.md has the rules. */
#ifndef PROFILE_LEAKS_PRESSURE_H
#define PROFILE_LEAKS_PRESSURE_H

#include "profile/model/jvm_info.h"

/* From the mildest. */
enum pressure_state {
    PRESSURE_NONE,
    PRESSURE_FULL,      /* collections leave the heap full, which is all that a concurrent collector shows */
    PRESSURE_THRASHING, /* most of the time goes to GC pauses */
    PRESSURE_OUT_OF_MEMORY,
};

struct pressure {
    enum pressure_state state;
    bool heap_is_full; /* not so after one huge request has failed, or when metaspace has run out */
};

/* `most_live_bytes` is the upper end of the estimate of all live bytes. */
struct pressure pressure_of(const struct jvm_info *facts, double most_live_bytes);

/* "heap_full", "thrashing" or "out_of_memory"; NULL for none. */
const char *pressure_name(enum pressure_state state);

#endif
