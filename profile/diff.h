/* What changed between two profiles, which may be of different runs or builds. */
#ifndef PROFILE_DIFF_H
#define PROFILE_DIFF_H

#include "profile/group.h"

struct diff_row {
    /* Each side's origin is an id of that side's profile. A side that lacks the row has no samples. */
    struct group_row before, after;
    bool in_before, in_after;
    bool moved;           /* matched by method and class, because its line differs */
    double change, error; /* of the bytes that the order names; `error` is half of a 95% interval */
};

struct diff_rows {
    struct diff_row *items; /* the caller frees it */
    size_t count;
};

/* The largest change comes first. The order is GROUP_LIVE or GROUP_ALLOCATED. */
struct diff_rows diff_profiles(const struct profile *before, const struct profile *after, struct group_options options);

#endif
