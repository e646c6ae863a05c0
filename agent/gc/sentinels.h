/*
 * Tells which samples a collection has examined.
 *
 * The JVM's events count pauses, and a pause may examine nothing. So the agent allocates a sentinel: an empty array
 * that it holds only weakly. The collection that clears it began after it was made, and so no earlier than the first
 * pause after that. Every sample from before that pause, the sentinel's horizon, has therefore been examined too.
 */
#ifndef AGENT_GC_SENTINELS_H
#define AGENT_GC_SENTINELS_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* NULL when memory is short. */
struct sentinels *sentinels_new(void);

/* For the two callbacks inside a pause, where no JNI is allowed. `next_number` is that of the next sample. */
void sentinels_pause_started(struct sentinels *sentinels, uint64_t next_number);
void sentinels_pause_ended(struct sentinels *sentinels);

/* The rest is for one thread at a time. */

uint64_t sentinels_pauses(const struct sentinels *sentinels);

/* Whether a sentinel is waiting for the next pause. If none is, place one. */
bool sentinels_are_ready(const struct sentinels *sentinels);

/* A number no higher than the newest sentinel's horizon, or 0 if all have been cleared. */
uint64_t sentinels_newest(const struct sentinels *sentinels);

/* False when the heap had no room for it. */
bool sentinels_place(struct sentinels *sentinels, JNIEnv *jni, uint64_t next_number);

/* The horizon of the newest sentinel that has been cleared since the last call, or 0. */
uint64_t sentinels_look(struct sentinels *sentinels, JNIEnv *jni);

#endif
