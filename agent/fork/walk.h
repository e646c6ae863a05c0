/*
 * The pause of a census. FollowReferences calls back on the VM thread, at a safepoint. There the JVM either forks and
 * goes on at once, which leaves the walk to the child, or walks its heap itself.
 */
#ifndef AGENT_FORK_WALK_H
#define AGENT_FORK_WALK_H

#include "agent/fork/guard.h"
#include "agent/gc/gc_watch.h"
#include "agent/layout/layout.h"

struct walk_jvm {
    struct host host;
    struct ledger *ledger;
    const struct tracker *tracker;
    const struct gc_watch *watch;
    const struct gc_watch_news *news; /* the watch's */
};

struct walk_job {
    const struct walk_jvm *jvm;
    JNIEnv *jni;
    struct layout *layout; /* prepared on this thread, and used by no earlier walk */
    struct result *result;
    const uint64_t *asked; /* rising */
    size_t asked_count;
    struct guard_stop stop; /* may be zero */
};

/* Both are for the thread that sweeps. They return when the pause is over, and count it in the result. */

/* The guard must have been started. It gets the child, and with it the result. */
void walk_in_child(const struct walk_job *job, struct guard *guard, int niceness);

struct walk_limit {
    const struct headroom *headroom;
    uint64_t ms;
    const char *message; /* for when that time is up */
    bool one_pass;
};

/* Leaves the result DONE or FAILED. */
void walk_in_jvm(const struct walk_job *job, struct walk_limit limit);

#endif
