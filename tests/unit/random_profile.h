/* Seeded profiles with awkward contents, for property tests. */
#ifndef TESTS_RANDOM_PROFILE_H
#define TESTS_RANDOM_PROFILE_H

#include "profile/model/profile.h"

/* Has about `stacks` stacks, and exactly `samples` samples, of which the last are young. */
struct profile *random_profile(uint64_t *seed, uint32_t stacks, uint32_t samples);

#endif
