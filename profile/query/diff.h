/* What changed between two profiles, which may be of different runs or builds. */
#ifndef PROFILE_QUERY_DIFF_H
#define PROFILE_QUERY_DIFF_H

#include "profile/query/group.h"

/* How far a change of live bytes may be off because collections had not yet told what was live. */
struct diff_doubt {
    double too_high, too_low;
};

/* What a side has several of in one row. The names differ only in their generated parts. */
struct diff_several {
    bool lines, methods, classes;
};

struct diff_row {
    /* Each side's origin is an id of that side's profile. A side that lacks the row has no samples. */
    struct group_row before, after;
    bool in_before, in_after;
    bool moved;                         /* its origins differ in a line or in a generated name */
    bool renamed;                       /* in such a name, from one side to the other */
    bool summed;                        /* moved, and it stands for several that could not be matched one by one */
    struct diff_several several;        /* which those are */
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
 * The largest change comes first. The order is GROUP_LIVE or GROUP_ALLOCATED, and rows are by site, stack, class or
 * the site's method. Rows that have none of those bytes on either side are left out.
 */
struct diff_rows diff_profiles(const struct profile *before, const struct profile *after, struct group_options options);

bool diff_is_same_jvm(const struct profile *before, const struct profile *after);

double diff_doubt_bytes(const struct diff_row *row);

/* Whether sampling noise and that doubt alone could have made the change. */
bool diff_within_error(const struct diff_row *row);

#endif
