/* The methods and allocated classes of two profiles under common ids, although their generated names may differ. */
#ifndef PROFILE_QUERY_DIFF_NAMES_H
#define PROFILE_QUERY_DIFF_NAMES_H

#include "profile/model/profile.h"
#include "profile/query/diff_pairs.h"

struct diff_name {
    uint32_t identity; /* equal for what is taken to be the same, and below `identities` */
    uint32_t spelling; /* equal for equal names */
    uint32_t owner;    /* equal for the methods of one class, and below `identities` too */
    bool summed;       /* see struct diff_member */
};

struct diff_names {
    struct diff_name *methods[DIFF_SIDES]; /* by frame */
    struct diff_name *classes[DIFF_SIDES]; /* by origin */
    uint32_t identities;
};

/* Within one JVM, a name is the same as itself and no other. */
struct diff_names diff_names_match(const struct profile *const profiles[DIFF_SIDES], bool same_jvm);

void diff_names_clear(struct diff_names *names);

#endif
