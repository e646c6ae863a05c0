/*
 * Decides the interval that the JVM is given. HotSpot's sampler has two faults, and a small interval makes both
 * harmless. That costs many events, so it is in force only while one of them can arise.
 *
 * - Before JDK 25, an object that is allocated outside its thread's buffer passes about one interval of its bytes on
 *   to the objects that follow.
 * - Each new thread seeds the random gaps with its address, and short-lived threads reuse a few dozen addresses. So
 *   they repeat the same few sequences of gaps, and their noise does not average out.
 */
#ifndef AGENT_SAMPLING_OVERSAMPLING_H
#define AGENT_SAMPLING_OVERSAMPLING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    OVERSAMPLING_LARGEST_INTERVAL = 128 * 1024 /* that it ever asks for */
};

struct oversampling {
    int jdk;
    _Atomic uint64_t small_object_max;
    atomic_bool large_object_seen; /* written at most once between two updates */
    atomic_uint threads_ended;     /* short-lived ones, since the last update */

    /* These belong to the thread that updates. */
    uint64_t until_ms, hold_ms; /* how long large objects keep the interval small */
    uint64_t update_ms;
    double recent_threads, recent_bytes;
};

void oversampling_init(struct oversampling *policy, int jdk, uint64_t now_ms);

/* For any thread. Each returns true when it is the first to see its cause since the last update. */
bool oversampling_note_object(struct oversampling *policy, uint64_t size);
bool oversampling_note_thread_end(struct oversampling *policy, uint64_t allocated_bytes);

struct oversampling_load {
    uint64_t now_ms;
    uint64_t heap_bytes;      /* committed; 0 when not known */
    uint64_t threads;         /* those alive that have allocated */
    uint64_t allocated_bytes; /* since the last update, roughly */
};

/* Returns the interval for the JVM from now on, given the one that the user asked for. */
uint64_t oversampling_update(struct oversampling *policy, uint64_t interval, struct oversampling_load load);

#endif
