/* All of a profile's samples, summed. */
#ifndef PROFILE_MODEL_TOTALS_H
#define PROFILE_MODEL_TOTALS_H

#include "profile/model/profile.h"

struct totals {
    struct estimate live, young, allocated;
    struct estimate basis; /* for the errors of `live` and `young`; see estimate_basis */
    double mean_depth;     /* of the stacks of the samples in `allocated` */
};

struct totals totals_of(const struct profile *profile);

#endif
