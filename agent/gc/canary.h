/*
 * Finds collections of the old generation where the JVM does not tell of them.
 *
 * The canary is an empty array that is held until it should have been promoted, and from then on only weakly. If it
 * then outlasts young collections, it is old, and only a collection of the old generation can clear it. The next one
 * is made after that, so that it can't lie in a region that G1's mixed collections are about to empty.
 */
#ifndef AGENT_GC_CANARY_H
#define AGENT_GC_CANARY_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* Zero at first. For one thread at a time. `collections` counts those of any kind. */
struct canary {
    jobject strong;
    jweak weak;
    uint64_t due;      /* the count of collections at which it is released, or after that, first tested */
    uint64_t alive_ms; /* when it was last seen alive in the old generation; 0 for never */
};

/* Makes one, unless there is one. False when the heap had no room for it. */
bool canary_place(struct canary *canary, JNIEnv *jni, uint64_t collections);

/* If the old generation has been collected since the last call, a time before that collection's end. Else 0. */
uint64_t canary_look(struct canary *canary, JNIEnv *jni, uint64_t collections, uint64_t now_ms);

#endif
