/* The findings outside the heap: the gauges give the rate, the samples the line, and a census the holder. */
#ifndef PROFILE_LEAKS_OUTSIDE_FINDINGS_H
#define PROFILE_LEAKS_OUTSIDE_FINDINGS_H

#include "profile/leaks/conclusion.h"

/*
 * Adds them to those of the heap, and lets each take in the heap's growth that is part of the same leak. `kept` is
 * NULL, or the flags of the origins that pass a filter.
 */
void outside_findings_add(struct leaks *leaks, const struct profile *profile, const bool *kept);

#endif
