/*
 * Follows the collector: when it has run, which samples it has examined, and whether it went through the old generation
 * too. JVMTI tells only of pauses, so this puts together the signs of sentinels.h, old_gen.h and canary.h.
 */
#ifndef AGENT_GC_GC_WATCH_H
#define AGENT_GC_GC_WATCH_H

#include "agent/base/host.h"
#include "agent/base/jni_util.h"
#include "agent/base/shutdown.h"
#include "agent/gc/tracker.h"
#include "agent/ledger/ledger.h"

struct gc_watch_setup {
    struct host host;
    struct ledger *ledger; /* for the numbers of samples */
    const struct tracker *tracker;
    struct shutdown *shutdown;
    struct wakeup sweeper; /* sent at the end of a pause */
    bool dormant; /* it only counts pauses and reads the heap's size, until it is woken or forces a collection */
};

/* What the looks so far have shown. */
struct gc_watch_news {
    struct jni_util_heap heap;
    uint64_t heap_after_collection; /* in use, after the last one of any kind; or what a later census reached */
    struct wire_examined examined;  /* the ledger hears of it with the next sweep */
    uint64_t pauses, pause_ms;      /* how many were seen, and when the last was */
    bool has_sentinel;              /* at the last look one was waiting for a pause, or none was needed */
    struct gc_watch_unswept {
        bool pause, collection, old_collection;
    } unswept; /* what has happened since gc_watch_swept */
};

struct gc_watch;

/* NULL when memory is short. Never freed. */
struct gc_watch *gc_watch_new(struct gc_watch_setup setup);

/* JVMTI's two callbacks, where no JNI is allowed. They may come before gc_watch_open. */
void gc_watch_pause_started(struct gc_watch *watch);
void gc_watch_pause_ended(struct gc_watch *watch);

/* Waits for the sweeper's wakeup, the end of a pause beyond the first `seen`, or the timeout. Needs no lock. */
void gc_watch_wait(const struct gc_watch *watch, uint64_t seen, int timeout_ms);

/* When the last pause ended, by CLOCK_MONOTONIC. For any thread. */
uint64_t gc_watch_pause_end_ns(const struct gc_watch *watch);

/* The mean length of the pauses so far, or 0. For any thread. */
uint64_t gc_watch_mean_pause_us(const struct gc_watch *watch);

/* The rest is for one thread at a time, which must be attached to the JVM. */

/* Takes the first look. False when the heap's size can't be read. */
bool gc_watch_open(struct gc_watch *watch, JNIEnv *jni);

void gc_watch_wake(struct gc_watch *watch);

/* Learns what the collector has done. Unless `thorough`, sentinels are tested only if there is a sign of that. */
void gc_watch_look(struct gc_watch *watch, JNIEnv *jni, bool thorough);

/* Has the whole heap collected, so that every sample so far is examined. Returns NULL, or why it was not. */
const char *gc_watch_force(struct gc_watch *watch, JNIEnv *jni);

/* Lets a census stand for a collection of the whole heap. The next sweep must bury the samples that it did not reach.
 */
void gc_watch_note_census(struct gc_watch *watch, struct wire_examined_census census, uint64_t below);

/* Always the same address; the calls above and gc_watch_swept change what is there. */
const struct gc_watch_news *gc_watch_news(const struct gc_watch *watch);
void gc_watch_swept(struct gc_watch *watch);

/* Whether the heap has long been too full for a sentinel. ZGC's is too full, but briefly, in every hurried cycle. */
bool gc_watch_is_blind(const struct gc_watch *watch, uint64_t now_ms);

/* Sets the gauges of the heap and of the pauses. */
void gc_watch_report(struct gc_watch *watch, uint64_t now_ms, struct wire_status *status);

#endif
