/* How much of the JVM's used heap the samples account for, and the likely cause of a gap. */
#ifndef PROFILE_QUERY_HEAP_GAP_H
#define PROFILE_QUERY_HEAP_GAP_H

#include "profile/query/summary.h"

enum coverage_cause {
    COVERAGE_NOISE,
    COVERAGE_ATTACHED,
    COVERAGE_STOPPED,
    COVERAGE_PEAK, /* which leaves out the young samples of churn */
    COVERAGE_STARTUP,
    COVERAGE_COLLECTOR,
    COVERAGE_UNSWEPT, /* the samples come to more than is in use */
    COVERAGE_CAUSES
};

/* As in JSON. */
extern const char *const coverage_names[COVERAGE_CAUSES];

/* Sets sampled_bytes, sampled_bytes_error, heap_gap_bytes and heap_gap_cause. */
void coverage_set(json_t *totals, const struct jvm_info *facts, const struct summary *summary);

#endif
