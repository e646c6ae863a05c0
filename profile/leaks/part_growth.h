/* Whether a part of the memory outside the heap grows, by its gauge and by what censuses and collections leave of it.
 */
#ifndef PROFILE_LEAKS_PART_GROWTH_H
#define PROFILE_LEAKS_PART_GROWTH_H

#include "profile/leaks/rise.h"
#include "profile/model/profile.h"

struct part_growth {
    struct rise rise;        /* in the part's own unit */
    bool confirmed;          /* it is not just waiting for a collection */
    bool exact;              /* censuses have counted it */
    bool is_garbage;         /* its gauge rises, and a census has shown that to be dead */
    int64_t census_after_ms; /* as in struct findings */
};

struct part_growth part_growth_of(const struct profile *profile, enum memory_part part, int64_t from_ms);

/* How much a part's gauge has changed from then until its last reading. */
double part_growth_change(const struct profile *profile, enum memory_part part, double from_ms);

#endif
