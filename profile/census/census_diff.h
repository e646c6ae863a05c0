/* What grew and shrank from one census to another, by holder. What only soft references hold is in no row. */
#ifndef PROFILE_CENSUS_CENSUS_DIFF_H
#define PROFILE_CENSUS_CENSUS_DIFF_H

#include "profile/census/census_match.h"
#include "profile/census/census_path.h"

/* One holder, without the rows that lie under it. */
struct census_diff_row {
    struct census_sum sums[CENSUS_SIDES];
    int64_t error;                /* the most that the change in bytes may be off, since a tree has no light nodes */
    uint32_t nodes[CENSUS_SIDES]; /* of the holder; 0 where the census has none for it */
    enum census_side side;        /* the census whose row names it */
    const struct wire_census_row *named;
    bool rest;  /* other rows lie under it */
    bool moved; /* it was reached by another path before */
};

/* Points into both censuses. */
struct census_diff {
    const struct census *censuses[CENSUS_SIDES];
    struct census_diff_row *rows; /* those that changed, the greatest change first */
    size_t count;
    struct census_diff_row total; /* only its sums. The rows leave out the holders that are light on both sides */
};

struct census_diff census_diff_between(const struct census *before, const struct census *after);

/* Takes one that is zeroed. */
void census_diff_clear(struct census_diff *diff);

/* From before to after. */
struct census_sum census_diff_change(const struct census_diff_row *row);

/* What the rows are ranked by: the changes in heap and in direct bytes, without their signs. */
int64_t census_diff_weight(const struct census_diff_row *row);

/* The caller clears the links of these two. The second is the way to the holder before, of a row that has moved. */
struct census_path census_diff_path(const struct census_diff *diff, const struct census_diff_row *row,
                                    enum holders_style style);
struct census_path census_diff_old_path(const struct census_diff *diff, const struct census_diff_row *row,
                                        enum holders_style style);

#endif
