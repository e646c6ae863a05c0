/* How the agent keeps sight of a sampled object without keeping it alive: by a weak reference, unless that would. */
#ifndef AGENT_GC_TRACKER_H
#define AGENT_GC_TRACKER_H

#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed, and works by weak references alone until it is opened. */
struct tracker {
    struct humongous *_Atomic humongous;
    bool all_linger;                 /* young collections clear no weak reference at all */
    _Atomic uint64_t lingering_size; /* see tracker_lingers; 0 for never */
};

/* Needs a running JVM. */
void tracker_open(struct tracker *tracker, jvmtiEnv *jvmti, int jdk);

/* For the two callbacks inside a pause. */
void tracker_pause_started(const struct tracker *tracker);
void tracker_pause_ended(const struct tracker *tracker);

/* A handle for the object behind a local reference, or NULL when memory is short. */
void *tracker_follow(const struct tracker *tracker, JNIEnv *jni, jobject object, uint64_t size);

/* Whether the handle keeps a dead object of some size in the heap until the old generation is collected. */
bool tracker_lingers(const struct tracker *tracker, const void *handle, uint64_t size);

bool tracker_is_dead(const struct tracker *tracker, JNIEnv *jni, void *handle);
void tracker_release(const struct tracker *tracker, JNIEnv *jni, void *handle);

/* At a safepoint: the object's address, or 0 if it is dead. False if the handle is a weak JNI reference instead. */
bool tracker_address(const struct tracker *tracker, const void *handle, uintptr_t *address);

#endif
