/*
 * Decides the interval that the JVM is given.
 *
 * HotSpot's sampler misplaces about one interval of bytes whenever an object is allocated outside its thread's buffer
 * (before JDK 25), and whenever a thread starts. A small interval makes that harmless but costs many events, so it is
 * in force only while large objects or short-lived threads are about.
 */
#ifndef AGENT_OVERSAMPLING_H
#define AGENT_OVERSAMPLING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct oversampling {
    int jdk;
    atomic_bool cause_seen;     /* set by any thread, at most once between two updates */
    uint64_t until_ms, hold_ms; /* belong to the thread that updates */
};

void oversampling_init(struct oversampling *policy, int jdk, uint64_t now_ms);

/* For any thread. Each returns true when it is the first to see a cause since the last update. */
bool oversampling_note_object(struct oversampling *policy, uint64_t size);
bool oversampling_note_thread_end(struct oversampling *policy, uint64_t allocated_bytes);

/* Returns the interval for the JVM from now on, given the one that the user asked for. */
uint64_t oversampling_update(struct oversampling *policy, uint64_t interval, uint64_t now_ms);

#endif
