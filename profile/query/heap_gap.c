#include "profile/query/heap_gap.h"

#include <math.h>

/* A gap up to this size needs no cause but the JVM's own first objects and a few allocation buffers. */
#define STARTUP_BYTES 0x1p23

const char *const heap_gap_names[HEAP_GAP_CAUSES] = {
    [HEAP_GAP_NOISE] = "noise",     [HEAP_GAP_ATTACHED] = "attached",   [HEAP_GAP_STOPPED] = "stopped",
    [HEAP_GAP_STARTUP] = "startup", [HEAP_GAP_COLLECTOR] = "collector", [HEAP_GAP_UNSWEPT] = "unswept",
    [HEAP_GAP_PEAK] = "peak",
};

static enum heap_gap_cause cause_of(const struct jvm_info *facts, double gap, double error)
{
    if (fabs(gap) <= error)
        return HEAP_GAP_NOISE;
    if (gap < 0)
        return HEAP_GAP_UNSWEPT;
    if (facts->attached)
        return HEAP_GAP_ATTACHED;
    if (!facts->sampling)
        return HEAP_GAP_STOPPED;
    if (facts->peak && facts->peak_unexamined_bytes > 0)
        return HEAP_GAP_PEAK;
    return gap <= error + STARTUP_BYTES ? HEAP_GAP_STARTUP : HEAP_GAP_COLLECTOR;
}

struct heap_gap heap_gap_of(const struct jvm_info *facts, int64_t sampled, double error)
{
    int64_t gap = facts->heap_used_bytes - sampled;
    return (struct heap_gap){gap, cause_of(facts, (double)gap, error)};
}
