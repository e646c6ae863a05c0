/*
 * From the graph to a few folded chains for each wanted node. Chains flow forwards from the roots, the shortest first,
 * and share their beginnings in a tree. So equal chains have one id.
 */
#ifndef AGENT_HOLDERS_CHAINS_H
#define AGENT_HOLDERS_CHAINS_H

#include "agent/holders/graph.h"

enum {
    CHAINS_PER_NODE = 3,
    CHAINS_LOOPS = 4,
    CHAINS_DEPTH_MAX = 48,
    CHAINS_UNKNOWN_STEP = 0, /* starts a chain whose root was not found */
};

/* A chain is its parent, and one more step. */
struct chain {
    uint64_t identity; /* of its own steps. Two ways through one container of the JDK are one holder */
    uint16_t parent;   /* 0 for none */
    uint16_t step;
    uint16_t loops[CHAINS_LOOPS]; /* steps that were folded, which come after this one; 0 for none */
    uint16_t depth;
};

struct chains {
    struct chain *items; /* by id, from 1 */
    size_t count;
    uint16_t *slots;
    uint16_t (*of_node)[CHAINS_PER_NODE]; /* 0 for none */
};

/* Reads the steps of the edges to wanted nodes, and sets each node's `held`. False when memory is short. */
bool chains_find(struct chains *chains, struct graph *graph);

/* Also after a failure, and for a zeroed one. */
void chains_free(struct chains *chains);

#endif
