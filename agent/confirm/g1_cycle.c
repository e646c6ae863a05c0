#include "agent/confirm/g1_cycle.h"

#include "agent/base/hotspot.h"

#include <sys/param.h>

enum {
    INTERVAL_MIN_MS = 5,
    INTERVAL_MAX_MS = 250,
    PATIENCE_MS = 60 * 1000,
    PATIENCE_BYTES_PER_MS = 10 * 1024,
};

/* Returns whether the flag still had our value. */
static bool set_flag(struct g1_cycle *cycle, uint64_t value)
{
    uint64_t ours = cycle->value;
    cycle->value = value;
    return atomic_compare_exchange_strong(cycle->flag, &ours, value);
}

bool g1_cycle_start(struct g1_cycle *cycle, const struct gc_watch_news *news, uint64_t now_ms)
{
    _Atomic uint64_t *flag = (_Atomic uint64_t *)hotspot_flag("G1PeriodicGCInterval");
    const double *load = hotspot_flag("G1PeriodicGCSystemLoadThreshold");
    /* Without the second of these, the collection would be a full one. */
    if (!hotspot_is_on("UseG1GC") || !hotspot_is_on("G1PeriodicGCInvokesConcurrent") || !flag || !load || *load > 0)
        return false;
    *cycle = (struct g1_cycle){flag, 0, now_ms, news->pauses, news->examined.old.collections};
    if (!set_flag(cycle, INTERVAL_MAX_MS))
        cycle->flag = NULL;
    return cycle->flag;
}

enum g1_cycle_state g1_cycle_follow(struct g1_cycle *cycle, const struct gc_watch_news *news, uint64_t now_ms)
{
    if (!cycle->flag)
        return G1_CYCLE_NONE;
    uint64_t waited_ms = now_ms - cycle->start_ms;
    /* It must be short enough to fit between two young collections, and long enough to be taken back in time. */
    uint64_t between_ms = (waited_ms + 1000) / (news->pauses - cycle->pauses + 1);
    bool done = news->examined.old.collections != cycle->old_collections;
    if (!done && waited_ms < PATIENCE_MS + news->heap.used / PATIENCE_BYTES_PER_MS) {
        if (set_flag(cycle, MIN(MAX(between_ms / 4, INTERVAL_MIN_MS), INTERVAL_MAX_MS)))
            return G1_CYCLE_AWAITED;
        cycle->flag = NULL; /* it is the user's now */
    }
    g1_cycle_end(cycle);
    return done ? G1_CYCLE_DONE : G1_CYCLE_FAILED;
}

void g1_cycle_end(struct g1_cycle *cycle)
{
    if (cycle->flag)
        set_flag(cycle, 0);
    cycle->flag = NULL;
}
