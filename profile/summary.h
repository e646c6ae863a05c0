/* A profile's totals, and the JSON that heads every view and answers `status`. */
#ifndef PROFILE_SUMMARY_H
#define PROFILE_SUMMARY_H

#include "profile/profile.h"

#include <jansson.h>

struct summary {
    struct estimate live, young, allocated;
    double mean_depth; /* of the stacks of the samples in `allocated` */
};

struct summary summary_of(const struct profile *profile);

/* A new object with the keys "jvm", "agent" and "totals". */
json_t *summary_json(const struct profile *profile);

/* Sets the facts that such an object holds. */
void summary_read_facts(const json_t *summary, struct facts *facts);

#endif
