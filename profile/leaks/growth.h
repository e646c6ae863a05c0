/* The rules by which a site counts as growing. docs/verdicts.md explains them. */
#ifndef PROFILE_LEAKS_GROWTH_H
#define PROFILE_LEAKS_GROWTH_H

#include "profile/leaks/trend.h"

/* Fewer bytes than these are never worth a warning, however sure they are. */
#define GROWTH_BYTES_MIN 65536.0

/* Standard deviations. A level site passes the first in 3 windows of a million; 1,000 sites have some 10,000. */
#define GROWTH_SURE 4.5
#define GROWTH_LIKELY 3.0

enum {
    GROWTH_MANY_SAMPLES = 50
};

/* The share by which even an exact rate is taken to be off, since no program keeps quite one pace. */
#define GROWTH_PACE_ERROR 0.1

/* Zeroed unless what grows is one array. */
struct growth_array {
    double bytes, previous_bytes;
    double copied_ms;
};

struct growth {
    double per_ms, error; /* bytes; `error` is half of a 95% interval */
    double since_ms;
    bool exact; /* it is that between censuses */
    struct growth_array array;
};

/* Whether objects pile up, steadily and to the trend's end, for `span_min_ms` or longer. Only then sets `*growth`. */
bool growth_find(const struct trend *trend, double span_min_ms, struct growth *growth);

/* The plain rate from a reading to the end. `one_more` is the noise of one more sample, as in estimate_error. */
struct growth growth_since(const struct trend *trend, const struct trend_reading *from, double one_more);

/* How long a site must stand still to count as having stopped, if it usually pauses for up to `pause_ms`. */
double growth_stall_ms(double span_ms, double pause_ms);

/* Whether an amount is above zero by so many standard deviations. */
bool growth_exceeds(struct trend_amount amount, double deviations);

#endif
