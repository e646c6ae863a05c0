/* How a row's bytes are divided: one queue that has nearly all of them is another story than a thousand equal ones. */
#ifndef PROFILE_CENSUS_CENSUS_SPREAD_H
#define PROFILE_CENSUS_CENSUS_SPREAD_H

#include "profile/model/census.h"

struct census_division {
    uint64_t count;
    double largest; /* the share of the heaviest, from 0 to 1; negative if it is not known */
};

struct census_spread {
    uint32_t node;                    /* the holder; or the row's end, if only that has several instances */
    struct census_division instances; /* the objects that this node's link leads to, in all objects that have it */
    struct census_division entries;   /* at the row's end; none if the bytes don't spread there */
    uint32_t field;                   /* the node of the entries' own field that has most of the bytes, or 0 */
    double field_share;
};

struct census_spread census_spread_of(const struct census *census, const struct wire_census_row *row);

#endif
