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

/* Of the confirmed ones. */
struct leaks_rate findings_rate(const struct findings *findings);

#endif
