/* Which origins of two profiles are one row of their diff. */
#ifndef PROFILE_QUERY_DIFF_MATCH_H
#define PROFILE_QUERY_DIFF_MATCH_H

#include "profile/query/diff_pairs.h"
#include "profile/query/group.h"

/* How the origins of a row differ. */
struct diff_match_row {
    bool moved;                   /* in their lines */
    bool renamed;                 /* in a generated name, from one side to the other */
    bool lines, methods, classes; /* a side has several of these, and the row stands for them all */
};

struct diff_match {
    struct group_rows origins[DIFF_SIDES]; /* those that pass the filter, heaviest first */
    uint32_t *row_of[DIFF_SIDES];          /* by origin: one more than its row, or 0 */
    struct diff_match_row *rows;           /* some may have no origin */
    uint32_t count;
};

struct diff_match diff_match_open(const struct profile *const profiles[DIFF_SIDES], struct group_options options,
                                  bool same_jvm);
void diff_match_close(struct diff_match *match);

#endif
