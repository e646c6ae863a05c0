/* The rules by which a site counts as growing. docs/verdicts.md explains them. */
#ifndef PROFILE_GROWTH_H
#define PROFILE_GROWTH_H

#include "profile/trend.h"

/* Fewer bytes than these are never worth a warning, however sure they are. */
#define GROWTH_BYTES_MIN 65536.0

struct growth {
    double per_ms, error; /* bytes; `error` is half of a 95% interval */
    double since_ms;
};

/* Whether the site grows, steadily and up to the trend's end, for `span_min_ms` or longer. Only then sets `*growth`. */
bool growth_find(const struct trend *trend, double span_min_ms, struct growth *growth);

/* The plain rate from a reading to the end. `one_more` is the noise of one more sample, as in estimate_error. */
struct growth growth_since(const struct trend *trend, const struct trend_reading *from, double one_more);

/* Whether an amount is above zero by so many standard deviations. */
bool growth_exceeds(struct trend_amount amount, double deviations);

#endif
