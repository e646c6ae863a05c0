/* Whether the JVM leaks, and where: its findings, and a verdict for each site. docs/verdicts.md has the rules. */
#ifndef PROFILE_LEAKS_LEAKS_H
#define PROFILE_LEAKS_LEAKS_H

#include "profile/leaks/conclusion.h"

struct leaks_options {
    int64_t window_ms;  /* how far back from the JVM's last report to look; 0 for all that is known */
    const char *filter; /* unless NULL, only the origins that group_options.filter would keep are in the rows */
};

struct leaks leaks_judge(const struct profile *profile, struct leaks_options options);
void leaks_free(struct leaks *leaks);

#endif
