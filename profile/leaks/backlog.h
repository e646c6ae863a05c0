/* Growth at a site whose objects all die in the end, as in a queue that is filled faster than it is drained. */
#ifndef PROFILE_LEAKS_BACKLOG_H
#define PROFILE_LEAKS_BACKLOG_H

#include "profile/leaks/growth.h"

/* As growth_find, for a site that has next to nothing left from the start of its growth. */
bool backlog_find(const struct trend *trend, double span_min_ms, struct growth *growth);

/* Whether the site has risen while it was drained, and nothing shows that this has stopped. Only then sets `*growth`.
 */
bool backlog_is_possible(const struct trend *trend, struct growth *growth);

#endif
