/*
 * Tells when the whole heap has been collected, the old generation included.
 *
 * JVMTI has no event for that. But HotSpot notes the time for RMI's distributed collector, and libjvm exports its age.
 * Some collectors note something else there; docs/agent.md has the table.
 */
#ifndef AGENT_GC_OLD_GEN_H
#define AGENT_GC_OLD_GEN_H

#include <jni.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum whole_heap_sign {
    WHOLE_HEAP_UNKNOWN,     /* the age is missing or of no use */
    WHOLE_HEAP_AGE,         /* it is what its name says */
    WHOLE_HEAP_OTHER_PAUSE, /* it is that of the last young pause, so any other pause ends a marking of the heap */
    WHOLE_HEAP_ALWAYS,      /* the collector has no generations */
};

/* Zero until it is opened. */
struct whole_heap {
    _Atomic enum whole_heap_sign sign;
    jlong (*age_ms)(void);
    int64_t latest_ns; /* the last collection that was reported ended no later than this */
    _Atomic int64_t pause_start_ns, other_pause_ns;
};

/* Earlier collections don't count. */
void whole_heap_open(struct whole_heap *heap, int jdk);

/* For the two callbacks inside a pause. */
void whole_heap_pause_started(struct whole_heap *heap);
void whole_heap_pause_ended(struct whole_heap *heap);

/*
 * Whether the age shows that one has ended since the last call, with its weak references cleared, and at most how long
 * ago. For one thread at a time, which must be attached to the JVM.
 */
bool whole_heap_was_collected(struct whole_heap *heap, uint64_t *age_ms);

#endif
