/*
 * Decides when the agent confirms growth unasked: when the samples that young collections leave would fill the heap
 * within a day, or direct buffers or class loaders pile up, and nothing has looked at the old generation for a while.
 * That while doubles as a leak goes on, and grows fourfold each time that there was only garbage. docs/deploy.md states
 * the rates.
 */
#ifndef AGENT_CONFIRM_SCHEDULE_H
#define AGENT_CONFIRM_SCHEDULE_H

#include "agent/ledger/ledger.h"

struct schedule_sum {
    double bytes, variance;
};

/* Starts zeroed, but for `always`. */
struct schedule {
    bool always;            /* also with no sign of growth, at growing intervals */
    uint64_t tried_ms;      /* when it was last due */
    bool suspected;         /* that was for growth, and the outcome is not in yet */
    unsigned rises, misses; /* confirmations in a row that found growth; our own that found none */
    uint64_t confirmed_ms;  /* the last that was seen, whoever caused it */
    double lowest_bytes;    /* of the examined samples since then */
    double lowest_collectable_bytes, last_collectable_bytes;
    struct schedule_level {
        uint64_t time_ms, below;
        struct schedule_sum sum;
        double collectable_bytes;
    } level; /* what the next confirmation is compared with */
};

struct schedule_look {
    uint64_t time_ms;
    uint64_t heap_left, heap_max; /* the first is in use after the last collection */
    struct wire_examined examined;
    struct ledger_samples samples; /* swept as far as `examined` says */
    double collectable_bytes;      /* outside the heap, of the kinds that a collection may free */
};

/* After true, confirm; a later look shows what came of it. Reads every sample. */
bool schedule_is_due(struct schedule *schedule, const struct schedule_look *look);

/* For when it was due and could not be done. That counts as if it had found only garbage. */
void schedule_failed(struct schedule *schedule);

/*
 * Whether a fork is likely to pause the JVM for no longer than its young collections do. The `last` figures are those
 * of an earlier census, or 0.
 */
struct schedule_fork {
    uint64_t resident_bytes, usual_pause_us;
    uint64_t last_resident_bytes, last_pause_us;
};
bool schedule_allows_fork(struct schedule_fork fork);

#endif
