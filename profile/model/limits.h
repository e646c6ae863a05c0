/* What the size of the heap and the allocation totals allow, however heavy a sample that was missed might be. */
#ifndef PROFILE_MODEL_LIMITS_H
#define PROFILE_MODEL_LIMITS_H

#include "profile/model/profile.h"

/* The bytes that all live objects must fit in, or 0 if that is not known. */
double limits_heap_bytes(const struct profile *profile);

/* For any sum of a profile's live samples, and for one that has young ones. They lack `most`. */
struct limits {
    struct estimate_limits live, held;
};

struct limits limits_of_heap(const struct profile *profile);

/* Gives all their limits to the live and the young samples of the places that allocated this. */
void limits_apply(const struct profile *profile, const struct limits *limits, const struct estimate *allocated,
                  struct estimate *live, struct estimate *young);

/* Whether the allocation totals have every sample that is or was live. They don't after a reset or a gap. */
bool limits_has_all_allocation(const struct profile *profile);

/* The `most` of a sum of `held` samples from the places that allocated this. */
double limits_of_allocation(const struct profile *profile, const struct estimate *allocated, uint64_t held);

#endif
