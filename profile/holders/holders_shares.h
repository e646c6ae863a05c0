/* Sums a draw's samples by the holder at which a census placed them. docs/accuracy.md has the formulas. */
#ifndef PROFILE_HOLDERS_HOLDERS_SHARES_H
#define PROFILE_HOLDERS_HOLDERS_SHARES_H

#include "profile/holders/holders_draw.h"
#include "profile/model/places.h"

/* What one holder has of one site. Paths that differ only inside the JDK's collections are one holder. */
struct holders_share {
    uint32_t site;
    uint32_t node; /* the end of the path that has most of it; 0 for samples that the census could not look for */
    struct estimate held;
};

struct holders_shares {
    struct estimate live[HOLDERS_SITES_MAX];        /* the samples that were still tracked at the pause */
    struct estimate unreachable[HOLDERS_SITES_MAX]; /* those of them that no root led to */
    struct holders_share *items;                    /* the caller frees it */
    size_t count;
};

/* The places are sorted. `profile` is the JVM's as the census arrives. */
struct holders_shares holders_shares_of(const struct holders_draw *draw, const struct profile *profile,
                                        const struct census *census, const struct places *places);

#endif
