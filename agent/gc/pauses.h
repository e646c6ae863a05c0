/* How much of the time the collector's pauses take. */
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
    _Atomic uint64_t total_ns, last_end_ns;
    /* The reader's: at most one reading a second, oldest first. */
    struct pauses_reading {
        uint64_t time_ms, total_ns;
    } readings[PAUSES_RECENT_S + 1];
    int reading_count;
};

/* For the two callbacks inside a pause. */
void pauses_begin(struct pauses *pauses);
void pauses_end(struct pauses *pauses);

/* The share of about the last PAUSES_RECENT_S seconds that pauses took, in thousandths. For one thread at a time. */
uint64_t pauses_recent_permille(struct pauses *pauses, uint64_t now_ms);

#endif
