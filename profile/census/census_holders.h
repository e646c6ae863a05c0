/* The holders of a JVM's latest census, however light, and the exact bytes that each had in the earlier ones. */
#ifndef PROFILE_CENSUS_CENSUS_HOLDERS_H
#define PROFILE_CENSUS_CENSUS_HOLDERS_H

#include "profile/model/census.h"

#define CENSUS_HOLDERS_SOFT UINT32_MAX /* stands for the holder of what only soft references hold */

/* A holder is a node of `latest`. */
struct census_holders {
    const struct census *latest; /* NULL if the JVM has none, and then there is nothing else */
    uint32_t *of_node;
    size_t count; /* of censuses, oldest first and the latest last */
    double times_ms[CENSUSES_MAX];
    double *bytes[CENSUSES_MAX]; /* by holder, without the holders under it */
};

/* It leaves out the earlier ones that were taken before `from_ms`, or just before the next. */
struct census_holders census_holders_open(const struct censuses *censuses, int64_t from_ms);
void census_holders_close(struct census_holders *holders);

/* The node at which a holder's bytes spread out, such as the table of its map. */
uint32_t census_holders_end(const struct census_holders *holders, uint32_t holder);

/* Whether the census found that much of what one holds, the other holds too. */
bool census_holders_share(const struct census_holders *holders, uint32_t holder, uint32_t other);

#endif
