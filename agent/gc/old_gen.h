/*
 * Tells when the whole heap has been collected, the old generation included.
 *
 * JVMTI has no event for that. But HotSpot notes the time for RMI's distributed collector, and libjvm exports its age.
 * Some collectors note something else there; docs/accuracy.md has the table.
 */
#ifndef AGENT_GC_OLD_GEN_H
#define AGENT_GC_OLD_GEN_H

#include <jni.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum old_gen_sign {
    OLD_GEN_UNKNOWN,     /* the age is missing or of no use */
    OLD_GEN_AGE,         /* it is what its name says */
    OLD_GEN_OTHER_PAUSE, /* it is that of the last young pause, so any other pause ends a marking of the heap */
    OLD_GEN_ALWAYS,      /* the collector has no generations */
};

/* Zero until it is opened. */
struct old_gen {
    _Atomic enum old_gen_sign sign;
    jlong (*age_ms)(void);
    int64_t latest_ns; /* the last collection that was reported ended no later than this */
    _Atomic int64_t pause_start_ns, other_pause_ns;
};

/* Earlier collections don't count. */
void old_gen_open(struct old_gen *old_gen, int jdk);

/* For the two callbacks inside a pause. */
void old_gen_pause_started(struct old_gen *old_gen);
void old_gen_pause_ended(struct old_gen *old_gen);

/*
 * Whether the age shows that one has ended since the last call, with its weak references cleared, and at most how long
 * ago. For one thread at a time, which must be attached to the JVM.
 */
bool old_gen_was_collected(struct old_gen *old_gen, uint64_t *age_ms);

#endif
