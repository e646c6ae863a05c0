/* What the agent does inside a GC pause, where no JNI is allowed, and how much of the time such pauses take. */
#ifndef AGENT_GC_PAUSES_H
#define AGENT_GC_PAUSES_H

#include <stdatomic.h>
#include <stdint.h>

enum {
    PAUSES_RECENT_S = 10
};

/* Starts zeroed. */
struct pauses {
    uint64_t start_ns; /* the VM thread's */
    _Atomic uint64_t total_ns;
    atomic_bool brief; /* as those of ZGC and Shenandoah are, which waking a thread would make twice as long */
    /* The reader's: at most one reading a second, oldest first. */
    struct pauses_reading {
        uint64_t time_ms, total_ns;
    } readings[PAUSES_RECENT_S + 1];
    int reading_count;
};

struct agent;

/* JVMTI's two callbacks. */
void pauses_begin(struct agent *agent);
void pauses_end(struct agent *agent);

/* For the sweeper: waits for its bell, the end of a pause beyond the first `seen`, or the timeout. */
void pauses_wait(const struct agent *agent, uint64_t seen, int timeout_ms);

/* The share of about the last PAUSES_RECENT_S seconds that pauses took, in thousandths. For one thread at a time. */
uint64_t pauses_recent_permille(struct pauses *pauses, uint64_t now_ms);

#endif
