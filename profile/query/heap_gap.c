#include "profile/query/heap_gap.h"

#include <math.h>

/* A gap up to this size needs no cause but the JVM's own first objects and a few allocation buffers. */
#define STARTUP_BYTES 0x1p23

const char *const coverage_names[COVERAGE_CAUSES] = {
    [COVERAGE_NOISE] = "noise",     [COVERAGE_ATTACHED] = "attached",   [COVERAGE_STOPPED] = "stopped",
    [COVERAGE_STARTUP] = "startup", [COVERAGE_COLLECTOR] = "collector", [COVERAGE_UNSWEPT] = "unswept",
    [COVERAGE_PEAK] = "peak",
};

static enum coverage_cause cause_of(const struct jvm_info *facts, double gap, double error)
{
    if (fabs(gap) <= error)
        return COVERAGE_NOISE;
    if (gap < 0)
        return COVERAGE_UNSWEPT;
    if (facts->attached)
        return COVERAGE_ATTACHED;
    if (!facts->sampling)
        return COVERAGE_STOPPED;
    if (facts->peak && facts->peak_unexamined_bytes > 0)
        return COVERAGE_PEAK;
    return gap <= error + STARTUP_BYTES ? COVERAGE_STARTUP : COVERAGE_COLLECTOR;
}

void coverage_set(json_t *totals, const struct jvm_info *facts, const struct summary *summary)
{
    /* Both sides hold the dead that no collection has reached, so young bytes count too. */
    struct estimate sampled = summary->live;
    estimate_merge(&sampled, &summary->young);
    int64_t bytes = estimate_round(sampled.bytes), gap = facts->heap_used_bytes - bytes;
    double error = estimate_error(&sampled, &summary->basis);
    json_object_set_new(totals, "sampled_bytes", json_integer(bytes));
    json_object_set_new(totals, "sampled_bytes_error", json_integer(estimate_round(error)));
    json_object_set_new(totals, "heap_gap_bytes", json_integer(gap));
    json_object_set_new(totals, "heap_gap_cause", json_string(coverage_names[cause_of(facts, (double)gap, error)]));
}
