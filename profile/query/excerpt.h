/* Cuts a profile down to the time since sampling was switched on, as if the agent had been attached only then. */
#ifndef PROFILE_QUERY_EXCERPT_H
#define PROFILE_QUERY_EXCERPT_H

#include "profile/model/profile.h"

/*
 * `before` is the same JVM just before that. Without the cut, the time with no samples would be judged as a time with
 * no growth, and a site's earlier samples as a part of its present habit.
 */
void excerpt_since(struct profile *profile, const struct profile *before);

#endif
