/* Joins three kinds of evidence into findings: the samples' ages, the sites' verdicts, and the censuses. */
#ifndef PROFILE_LEAKS_FINDINGS_H
#define PROFILE_LEAKS_FINDINGS_H

#include "profile/leaks/finding.h"
#include "profile/leaks/judge.h"

/*
 * `rows` have been judged, and `kept` is NULL or the flags of the origins that are in them. A growing row that a census
 * shows to be level, or to be held only softly, becomes a plateau. The caller frees the items.
 */
struct findings findings_find(struct judge *judge, struct leaks_row *rows, size_t row_count, const bool *kept);

/* Puts them in order, and counts them. */
void findings_sort(struct findings *findings);

/* The `census_after_ms` that serves two wishes: at once if either wants that, and else when both are due. */
int64_t findings_sooner_census(int64_t one_ms, int64_t other_ms);

/* The JDK's lists of finalizers and cleaners have an entry for each object that some other holder leaks. */
bool findings_is_bookkeeping(const struct census *census, const struct finding *finding);

/* Of the confirmed ones. */
struct leaks_rate findings_rate(const struct findings *findings);

#endif
