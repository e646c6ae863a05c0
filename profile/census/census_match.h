/*
 * The trees of two censuses as one, in which a path that both have is one node. What only soft references hold is
 * left out.
 *
 * A walk counts an object at the first path by which it comes to it, and that may be another path the next time. Where
 * that has happened, the nodes of the old path are joined to those of the new.
 */
#ifndef PROFILE_CENSUS_CENSUS_MATCH_H
#define PROFILE_CENSUS_CENSUS_MATCH_H

#include "profile/model/census.h"

enum census_side {
    CENSUS_BEFORE,
    CENSUS_AFTER,
    CENSUS_SIDES
};

struct census_sum {
    int64_t bytes, objects, direct_bytes;
};

/* What one of the two has at a node. */
struct census_match_side {
    bool present;
    uint32_t node;                     /* its own id for it */
    uint32_t path;                     /* equal on both sides if they came by the same path */
    const struct wire_census_row *row; /* that has it as the holder, or NULL */
    struct census_sum own;             /* not at the nodes under it */
    int64_t weight;                    /* heap and direct bytes, with the nodes under it */
    uint64_t instances;
};

struct census_match_node {
    uint32_t parent; /* an earlier node; node 0 is above the roots */
    uint32_t link;   /* equal for equal links */
    uint32_t kin;    /* equal for links that may be one holder by two paths; 0 for one that is too common to tell */
    struct census_match_side sides[CENSUS_SIDES];
};

struct census_match {
    struct census_match_node *nodes;
    size_t count;
};

/* It points to the rows of both. The caller frees the nodes. */
struct census_match census_match_trees(const struct census *before, const struct census *after);

void census_match_add_sum(struct census_sum *sum, struct census_sum part);

#endif
