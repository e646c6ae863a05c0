/* Makes the result of a search for holders from a census: a chain for each holder of each site. */
#ifndef PROFILE_HOLDERS_HOLDERS_CHAINS_H
#define PROFILE_HOLDERS_HOLDERS_CHAINS_H

#include "profile/holders/holders_draw.h"
#include "profile/model/places.h"

/*
 * Takes what holders_shares_of does. The caller owns the result. Of more than HOLDERS_CHAINS_MAX holders, those with
 * the least share of their sites are left out.
 */
struct holders *holders_chains_make(const struct holders_draw *draw, const struct profile *profile,
                                    const struct census *census, const struct places *places);

#endif
