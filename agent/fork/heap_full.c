#include "agent/fork/heap_full.h"

enum {
    GAP_MS = 60 * 1000,
    LONG_GAP_MS = 60 * 60 * 1000,
    GROWTH_SHARE = 20, /* of the maximum */
    FIRST_DELAY_MS = 10 * 1000,
};

bool heap_full_is_due(struct heap_full *full, struct heap_full_look look)
{
    if (full->percent == 0 || (look.old_collections == full->old_collections && !look.exhausted))
        return false;
    full->old_collections = look.old_collections;
    full->used = look.used;
    uint64_t age_ms = look.time_ms - full->taken.time_ms;
    bool grown = full->used >= full->taken.used + look.max / GROWTH_SHARE;
    bool outdated = full->taken.used == 0 || age_ms >= (grown ? GAP_MS : LONG_GAP_MS);
    bool passed = full->used >= look.max / 100 * full->percent && look.time_ms >= full->retry_ms;
    /* A large array can fail far below the threshold, and the last census may have met a heap full of garbage. */
    bool last_chance = look.exhausted && (outdated || age_ms >= GAP_MS || full->taken.reachable < full->used / 2);
    return (passed && outdated) || last_chance;
}

void heap_full_taken(struct heap_full *full, uint64_t time_ms, uint64_t reachable)
{
    full->taken.time_ms = time_ms;
    full->taken.used = full->used;
    full->taken.reachable = reachable;
    full->delay_ms = 0;
}

void heap_full_failed(struct heap_full *full, uint64_t time_ms)
{
    full->delay_ms = full->delay_ms == 0 ? FIRST_DELAY_MS : full->delay_ms * 2;
    if (full->delay_ms > LONG_GAP_MS)
        full->delay_ms = LONG_GAP_MS;
    full->retry_ms = time_ms + full->delay_ms;
}
