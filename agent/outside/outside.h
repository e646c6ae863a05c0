/* The sweeper's work outside the heap: it reads the gauges, and finds the samples that have ended. */
#ifndef AGENT_OUTSIDE_OUTSIDE_H
#define AGENT_OUTSIDE_OUTSIDE_H

#include "agent/fork/fates.h"
#include "agent/ledger/ledger.h"
#include "agent/outside/gauges.h"

/* Starts zeroed, but for the first three. */
struct outside {
    struct host host;
    struct ledger *ledger;
    const struct jni_util_heap *heap;

    struct gauges gauges;
    uint64_t read_ms, costs_ns[2]; /* of the last two readings */
};

/* Does what is due. Returns whether there is a new reading. */
bool outside_follow(struct outside *outside, JNIEnv *jni);

/* For an answer: the same, sooner. */
void outside_catch_up(struct outside *outside, JNIEnv *jni);

/* Finds the samples that have ended. `fates` are those of a census that has just ended, or NULL. */
void outside_sweep(struct outside *outside, JNIEnv *jni, const struct fates *fates);

void outside_report(const struct outside *outside, struct wire_status *status);

/* As struct schedule_look wants them. */
double outside_collectable_bytes(const struct outside *outside);

#endif
