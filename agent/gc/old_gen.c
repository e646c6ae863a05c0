#include "agent/gc/old_gen.h"

#include "agent/base/clock.h"
#include "agent/base/hotspot.h"

#include <string.h>

/* The JVM measures the age by this clock. */
static int64_t now_ns(void)
{
    return (int64_t)clock_ns(CLOCK_MONOTONIC);
}

/* Measured against -Xlog:gc. */
static enum whole_heap_sign choose_sign(int jdk, bool has_age)
{
    bool shenandoah = hotspot_is_on("UseShenandoahGC");
    const char *const *mode = shenandoah ? (const char *const *)hotspot_flag("ShenandoahGCMode") : NULL;
    if (mode && *mode && strcmp(*mode, "generational") == 0)
        return WHOLE_HEAP_UNKNOWN; /* its young cycles reset the age too */
    bool concurrent = shenandoah || hotspot_is_on("UseZGC");
    if (jdk < 16 && concurrent)
        return WHOLE_HEAP_ALWAYS;
    if (!has_age)
        return WHOLE_HEAP_UNKNOWN;
    if (hotspot_is_on("UseG1GC"))
        return jdk < 16 ? WHOLE_HEAP_OTHER_PAUSE : WHOLE_HEAP_AGE;
    return concurrent || hotspot_is_on("UseParallelGC") || hotspot_is_on("UseSerialGC") ? WHOLE_HEAP_AGE
                                                                                        : WHOLE_HEAP_UNKNOWN;
}

void whole_heap_open(struct whole_heap *heap, int jdk)
{
    void *symbol = hotspot_symbol("JVM_MaxObjectInspectionAge");
    memcpy((void *)&heap->age_ms, (const void *)&symbol, sizeof symbol);
    heap->latest_ns = now_ns();
    heap->sign = choose_sign(jdk, symbol != NULL);
}

void whole_heap_pause_started(struct whole_heap *heap)
{
    if (heap->sign == WHOLE_HEAP_OTHER_PAUSE)
        heap->pause_start_ns = now_ns();
}

void whole_heap_pause_ended(struct whole_heap *heap)
{
    if (heap->pause_start_ns == 0)
        return;
    int64_t age_ns = heap->age_ms() * NS_PER_MS;
    int64_t end_ns = now_ns();
    if (end_ns - age_ns + NS_PER_MS < heap->pause_start_ns)
        heap->other_pause_ns = end_ns;
}

bool whole_heap_was_collected(struct whole_heap *heap, uint64_t *age_ms)
{
    int64_t earliest_ns = heap->other_pause_ns;
    int64_t latest_ns = earliest_ns;
    if (heap->sign == WHOLE_HEAP_AGE) {
        /* The age is rounded down, and this thread may be held up around the call, so it gives a span of time. */
        earliest_ns = now_ns() - NS_PER_MS;
        int64_t age_ns = heap->age_ms() * NS_PER_MS;
        earliest_ns -= age_ns;
        latest_ns = now_ns() - age_ns;
    }
    bool collected = earliest_ns > heap->latest_ns;
    if (collected)
        heap->latest_ns = latest_ns;
    *age_ms = (uint64_t)(now_ns() - earliest_ns) / NS_PER_MS + 1;
    return collected;
}
