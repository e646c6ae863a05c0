/*
 * Confirms growth when schedule.h says so, by the gentlest means that the collector has: a concurrent cycle, else a
 * forked census, and never a full collection. With `confirm=always` a census comes first, since it names holders.
 * All of it is for the sweeper.
 */
#ifndef AGENT_CONFIRM_CONFIRMER_H
#define AGENT_CONFIRM_CONFIRMER_H

#include "agent/confirm/g1_cycle.h"
#include "agent/confirm/schedule.h"
#include "agent/fork/runner.h"
#include "wire/agent_options.h"

/* Starts zeroed, but for the first five. */
struct confirmer {
    struct host host;
    struct ledger *ledger;
    struct gc_watch *watch;
    struct runner *runner;
    enum agent_options_confirm mode; /* may be changed at any time */

    uint64_t count; /* of its confirmations so far */
    uint64_t next_look_ms;
    struct schedule schedule;
    struct g1_cycle cycle;
    bool cycle_failed;         /* so a census is tried first from now on */
    struct schedule_fork fork; /* its `last` figures */
};

/* Takes the next step, if one is due. Call it after each look at the collector, and after the sweep for that. */
void confirmer_follow(struct confirmer *confirmer, JNIEnv *jni, bool sampling, double collectable_bytes);

/* For every census, whatever its cause. */
void confirmer_census_ended(struct confirmer *confirmer, const struct runner_end *end);

#endif
