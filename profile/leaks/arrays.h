/* The rules for a leak that is one array, which is copied into a larger one whenever it is full. */
#ifndef PROFILE_LEAKS_ARRAYS_H
#define PROFILE_LEAKS_ARRAYS_H

#include "profile/leaks/growth.h"

enum {
    ARRAYS_STEPS = 4 /* sizes in a row that show growth with no other evidence */
};

/* Whether the site's largest object has reached so many new sizes, and the next is not overdue. Sets `growth->array`.
 */
bool arrays_find(const struct trend *trend, double span_min_ms, int steps, struct growth *growth);

/*
 * The time from `now_ms` until a copy does not fit beside the array, at that rate. `room` is the free heap now, of
 * which other leaks take `others_per_ms`.
 */
double arrays_full_in_ms(struct growth_array array, double per_ms, double now_ms, double room, double others_per_ms);

#endif
