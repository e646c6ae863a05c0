/*
 * Has G1 run one concurrent cycle, which JVMTI has no call for. From JDK 12 on, G1 starts one when it has not collected
 * for G1PeriodicGCInterval. That flag is meant to be changed while the JVM runs, and G1 reads it once a second.
 */
#ifndef AGENT_CONFIRM_G1_CYCLE_H
#define AGENT_CONFIRM_G1_CYCLE_H

#include "agent/gc/gc_watch.h"

/* Starts zeroed. */
struct g1_cycle {
    _Atomic uint64_t *flag; /* NULL unless one has been asked for */
    uint64_t value;         /* that we have given it */
    uint64_t start_ms, pauses, old_collections;
};

/* False, with nothing changed, if this is not such a G1, or if the user has set any of its flags for periodic GCs. */
bool g1_cycle_start(struct g1_cycle *cycle, const struct gc_watch_news *news, uint64_t now_ms);

enum g1_cycle_state {
    G1_CYCLE_NONE,
    G1_CYCLE_AWAITED,
    G1_CYCLE_DONE,   /* this and the next are told once, and the flag is as it was */
    G1_CYCLE_FAILED, /* none came in the time that marking such a heap can take */
};

/* Call it after each look at the collector, or a second cycle may follow the first. */
enum g1_cycle_state g1_cycle_follow(struct g1_cycle *cycle, const struct gc_watch_news *news, uint64_t now_ms);

/* Restores the flag, unless somebody else has set it since. */
void g1_cycle_end(struct g1_cycle *cycle);

#endif
