/* Shows direct or native memory through the views and formats of the heap. */
#ifndef PROFILE_QUERY_KIND_H
#define PROFILE_QUERY_KIND_H

#include "profile/model/profile.h"

/*
 * A new profile with that kind's samples and totals in the place of the heap's, all of them live. Its origins have
 * the ids that they have in `profile`.
 */
struct profile *kind_profile(const struct profile *profile, enum wire_kind kind);

/* Whether it has any total or sample. */
bool kind_is_sampled(const struct profile *profile, enum wire_kind kind);

/* "direct", "native", "classes" or "threads" */
const char *kind_key(enum wire_kind kind);

#endif
