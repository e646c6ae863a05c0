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
static enum old_gen_sign choose_sign(int jdk, bool has_age)
{
    bool shenandoah = hotspot_is_on("UseShenandoahGC");
    const char *const *mode = shenandoah ? (const char *const *)hotspot_flag("ShenandoahGCMode") : NULL;
    if (mode && *mode && strcmp(*mode, "generational") == 0)
        return OLD_GEN_UNKNOWN; /* its young cycles reset the age too */
    bool concurrent = shenandoah || hotspot_is_on("UseZGC");
    if (jdk < 16 && concurrent)
        return OLD_GEN_ALWAYS;
    if (!has_age)
        return OLD_GEN_UNKNOWN;
    if (hotspot_is_on("UseG1GC"))
        return jdk < 16 ? OLD_GEN_OTHER_PAUSE : OLD_GEN_AGE;
    return concurrent || hotspot_is_on("UseParallelGC") || hotspot_is_on("UseSerialGC") ? OLD_GEN_AGE : OLD_GEN_UNKNOWN;
}

void old_gen_open(struct old_gen *old_gen, int jdk)
{
    void *symbol = hotspot_symbol("JVM_MaxObjectInspectionAge");
    memcpy((void *)&old_gen->age_ms, (const void *)&symbol, sizeof symbol);
    old_gen->latest_ns = now_ns();
    old_gen->sign = choose_sign(jdk, symbol != NULL);
}

void old_gen_pause_started(struct old_gen *old_gen)
{
    if (old_gen->sign == OLD_GEN_OTHER_PAUSE)
        old_gen->pause_start_ns = now_ns();
}

void old_gen_pause_ended(struct old_gen *old_gen)
{
    if (old_gen->pause_start_ns == 0)
        return;
    int64_t age_ns = old_gen->age_ms() * NS_PER_MS;
    int64_t end_ns = now_ns();
    if (end_ns - age_ns + NS_PER_MS < old_gen->pause_start_ns)
        old_gen->other_pause_ns = end_ns;
}

bool old_gen_was_collected(struct old_gen *old_gen, uint64_t *age_ms)
{
    int64_t earliest_ns = old_gen->other_pause_ns;
    int64_t latest_ns = earliest_ns;
    if (old_gen->sign == OLD_GEN_AGE) {
        /* The age is rounded down, and this thread may be held up around the call, so it gives a span of time. */
        earliest_ns = now_ns() - NS_PER_MS;
        int64_t age_ns = old_gen->age_ms() * NS_PER_MS;
        earliest_ns -= age_ns;
        latest_ns = now_ns() - age_ns;
    }
    bool collected = earliest_ns > old_gen->latest_ns;
    if (collected)
        old_gen->latest_ns = latest_ns;
    *age_ms = (uint64_t)(now_ns() - earliest_ns) / NS_PER_MS + 1;
    return collected;
}
