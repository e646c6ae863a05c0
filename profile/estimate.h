/* Sums of weighted samples, and how far they may be from the truth. docs/sampling.md derives the formulas. */
#ifndef PROFILE_ESTIMATE_H
#define PROFILE_ESTIMATE_H

#include <stdint.h>

/* Starts zeroed. */
struct estimate {
    uint64_t samples;
    double bytes, objects;
    double variance; /* of `bytes` */
};

void estimate_add(struct estimate *sum, uint64_t size, double weight);

void estimate_merge(struct estimate *sum, const struct estimate *part);

/*
 * Half the width of a 95% interval for `sum->bytes`. `allocated` holds all that was allocated in the same places, and
 * may be `sum` itself. It tells what one more sample would weigh, which matters most when `sum` has few or none.
 */
double estimate_error(const struct estimate *sum, const struct estimate *allocated);

/* The nearest whole number from 0 to INT64_MAX. */
int64_t estimate_round(double value);

#endif
