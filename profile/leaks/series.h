/* What the exact bytes of a holder in several censuses say of its growth. */
#ifndef PROFILE_LEAKS_SERIES_H
#define PROFILE_LEAKS_SERIES_H

#include "profile/census/census_holders.h"
#include "profile/leaks/growth.h"

enum {
    SERIES_SPAN_MIN_MS = 8000
};

/* Oldest first. Empty where no holder is known. */
struct series {
    size_t count;
    double times_ms[CENSUSES_MAX], bytes[CENSUSES_MAX];
};

struct series series_of(const struct census_holders *holders, uint32_t holder);

/* The last point's; the series is not empty. */
double series_bytes(const struct series *series);
double series_time_ms(const struct series *series);

/* Whether it rose from each of three or more censuses to the next, at a like pace and until about `now_ms`. */
bool series_rises(const struct series *series, double now_ms, struct growth *growth);

/* Whether it has risen lately, but has too few points for series_rises to tell. */
bool series_may_rise(const struct series *series);

/* Whether it stood still while the samples came that seem to pile up: then they only took the place of others. */
bool series_refutes(const struct series *series, const struct trend *trend, const struct growth *growth);

/* Whether the holder has much that no sample stands for, such as what it had before an attach. */
bool series_exceeds_samples(const struct series *series, const struct trend *trend);

/* Makes a rate from samples as exact as the censuses allow. `keeps_all` says that the objects stay. */
void series_refine(const struct series *series, const struct trend *trend, bool keeps_all, struct growth *growth);

#endif
