/* Cuts the tree of paths into the rows that a person reads: one for each holder, ending where its bytes spread out. */
#ifndef AGENT_CENSUS_ROWS_H
#define AGENT_CENSUS_ROWS_H

#include "agent/census/paths.h"

/* Their ids are those of the walk: nodes of the paths, and texts for the classes. */
struct rows {
    struct wire_census_row items[WIRE_CENSUS_ROWS_MAX]; /* by bytes and direct bytes together, the heaviest first */
    size_t count;
};

/* For paths that have been summed. It sets each node's `row`, and leaves the retained sizes unknown. */
bool rows_find(struct rows *rows, struct paths *paths);

/* The holder of the objects at a node, however light they are: the last one above the place where they spread out. */
uint32_t rows_holder_of(const struct paths *paths, uint32_t node);

#endif
