/* The JVMs behind a merged profile, each with its own summary. */
#ifndef PROFILE_QUERY_FLEET_H
#define PROFILE_QUERY_FLEET_H

#include "profile/query/summary.h"

struct fleet_part {
    char *target; /* as the user named it, cleaned */
    struct summary *summary;
};

/* Starts zeroed, and owns its parts. */
struct fleet {
    struct fleet_part *parts;
    size_t count, capacity;
};

void fleet_add(struct fleet *fleet, const char *target, const struct profile *profile);
void fleet_clear(struct fleet *fleet);

/* The summary of their merged profile, with the figures that only each part can know. The caller owns it. */
struct summary *fleet_summary(const struct fleet *fleet, const struct profile *sum);

#endif
