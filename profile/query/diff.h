/* What changed between two profiles, which may be of different runs or builds. */
#ifndef PROFILE_QUERY_DIFF_H
#define PROFILE_QUERY_DIFF_H

#include "profile/query/group.h"

/* How far a change of live bytes may be off because collections had not yet told what was live. */
struct diff_doubt {
    double too_high, too_low;
};

struct diff_row {
    /* Each side's origin is an id of that side's profile. A side that lacks the row has no samples. */
    struct group_row before, after;
    bool in_before, in_after;
    bool moved;                         /* matched by method and class, because its line differs */
    bool summed;                        /* moved, and a side has several lines, so the row stands for them all */
    double change, error;               /* of the bytes that the order names; `error` is half of a 95% interval */
    struct estimate noise;              /* the samples behind `error`; merge these for the error of several rows */
    double live_error, allocated_error; /* of either change, whatever the order */
    struct diff_doubt doubt;            /* the larger of the two is part of `live_error`; they add up over rows */
};

struct diff_rows {
    struct diff_row *items; /* the caller frees it */
    size_t count;
    struct diff_row total; /* of all rows; its origins mean nothing */
    bool same_jvm;         /* so the samples that both sides hold add nothing to the errors */
};

/*
 * The largest change comes first. The order is GROUP_LIVE or GROUP_ALLOCATED, and rows are by site, stack or class.
 * Rows that have none of those bytes on either side are left out.
 */
struct diff_rows diff_profiles(const struct profile *before, const struct profile *after, struct group_options options);

double diff_doubt_bytes(const struct diff_row *row);

/* Whether sampling noise and that doubt alone could have made the change. */
bool diff_within_error(const struct diff_row *row);

#endif
