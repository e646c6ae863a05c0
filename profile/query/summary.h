/* A profile's totals, and the JSON that heads every view and answers `status`. */
#ifndef PROFILE_QUERY_SUMMARY_H
#define PROFILE_QUERY_SUMMARY_H

#include "profile/model/profile.h"

#include <jansson.h>

struct summary {
    struct estimate live, young, allocated;
    struct estimate basis; /* for the errors of `live` and `young`; see estimate_basis */
    double mean_depth;     /* of the stacks of the samples in `allocated` */
};

struct summary summary_of(const struct profile *profile);

/* A new object with the keys "jvm", "agent" and "totals", and "out_of_memory" if there has been such an error. */
json_t *summary_json(const struct profile *profile);

/* Sets the facts that such an object holds. */
void summary_read_facts(const json_t *summary, struct jvm_info *facts);
/* A new array of the frames as text, innermost first. */
json_t *summary_stack_json(const struct profile *profile, uint32_t stack);

/* How far a site may be off beyond its stated error, as a share of it. */
double summary_sampler_bias(const struct jvm_info *facts);

#endif
