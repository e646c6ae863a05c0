#include "agent/holders/chains.h"

#include <stdlib.h>

enum {
    CHAINS_MAX = UINT16_MAX,
    SLOTS = 1 << 17,
    NESTING_MAX = 3, /* a map of maps of maps is shown whole */
};

struct arc {
    uint32_t edge, to;
};

/* A chain that has come to the start of an arc. */
struct offer {
    uint32_t arc;
    uint16_t chain;
};

struct flow {
    struct chains *chains;
    struct graph *graph;
    uint32_t *starts; /* by node: where its arcs start. Those of the roots are at node 0 */
    struct arc *arcs;
    bool *closed; /* by node: it has chains of an earlier tier */
    /* A queue from the front, and from the back a stack for loops, which thus run through a structure at once. */
    struct offer *offers;
    size_t first, last, top, capacity;
    enum graph_tier tier;
};

static uint32_t source_of(const struct graph *graph, const struct graph_edge *edge)
{
    return graph_is_root(graph, edge) ? 0 : edge->from;
}

static void turn_edges_around(struct flow *flow)
{
    const struct graph *graph = flow->graph;
    for (int filling = 0; filling < 2; filling++) {
        for (uint32_t to = 1; to < graph->node_count; to++) {
            uint32_t id = graph->nodes[to].flags & GRAPH_WANTED ? graph->nodes[to].edges : 0;
            for (; id; id = graph->edges[id].next) {
                uint32_t *start = &flow->starts[source_of(graph, &graph->edges[id])];
                if (filling)
                    flow->arcs[--*start] = (struct arc){id, to};
                else
                    ++*start;
            }
        }
        for (uint32_t node = 1; !filling && node <= graph->node_count; node++)
            flow->starts[node] += flow->starts[node - 1];
    }
}

static void add_loop(struct chain *chain, uint16_t step)
{
    size_t i = 0;
    while (i < CHAINS_LOOPS && chain->loops[i] && chain->loops[i] != step)
        i++;
    if (i < CHAINS_LOOPS)
        chain->loops[i] = step;
}

/* `parent` itself when there is no room. */
static uint16_t child_of(struct chains *chains, uint16_t parent, uint16_t step, bool own)
{
    const uint64_t odd = 0x9E3779B97F4A7C15;
    size_t slot = (((uint64_t)parent << 16 | step) * odd >> 40) % SLOTS;
    for (; chains->slots[slot]; slot = (slot + 1) % SLOTS) {
        const struct chain *known = &chains->items[chains->slots[slot]];
        if (known->parent == parent && known->step == step)
            return chains->slots[slot];
    }
    const struct chain *before = &chains->items[parent];
    if (chains->count == CHAINS_MAX || before->depth == CHAINS_DEPTH_MAX)
        return parent;
    uint64_t identity = own ? (before->identity + step + 1) * odd : before->identity;
    chains->items[chains->count] = (struct chain){
        .identity = identity ^ (own ? identity >> 32 : 0), .parent = parent, .step = step, .depth = before->depth + 1};
    return chains->slots[slot] = (uint16_t)chains->count++;
}

/* The chain with one more step. If the step repeats, that is the chain itself or one of its beginnings. */
static uint16_t extend(struct chains *chains, uint16_t chain, const struct graph_edge *edge)
{
    if (edge->loops && chains->items[chain].step != CHAINS_UNKNOWN_STEP)
        return chain;
    uint16_t last = 0;
    int times = 0;
    for (uint16_t id = chain; id; id = chains->items[id].parent) {
        if (chains->items[id].step == edge->step && times++ == 0)
            last = id;
    }
    bool repeats = times >= (edge->own ? 1 : NESTING_MAX + 1);
    return repeats ? last : child_of(chains, chain, edge->step, edge->own);
}

static bool begins_with(const struct chains *chains, uint16_t chain, uint16_t beginning)
{
    while (chain && chain != beginning)
        chain = chains->items[chain].parent;
    return chain != 0;
}

/* Where a node would keep the chain, or NULL if it tells nothing new. */
static uint16_t *place_for(const struct flow *flow, uint32_t node, uint16_t chain)
{
    const struct chains *chains = flow->chains;
    for (uint16_t *place = chains->of_node[node]; place < chains->of_node[node] + CHAINS_PER_NODE; place++) {
        if (!*place)
            return place;
        if (chains->items[*place].identity == chains->items[chain].identity || begins_with(chains, chain, *place))
            return NULL;
    }
    return NULL;
}

static void offer_on(struct flow *flow, uint32_t node, uint16_t chain)
{
    for (uint32_t arc = flow->starts[node]; arc < flow->starts[node + 1]; arc++) {
        const struct graph_edge *edge = &flow->graph->edges[flow->arcs[arc].edge];
        if (edge->tier <= flow->tier && !flow->closed[flow->arcs[arc].to])
            flow->offers[edge->loops ? --flow->top : flow->last++] = (struct offer){arc, chain};
    }
}

static void accept(struct flow *flow, struct offer offer)
{
    struct chains *chains = flow->chains;
    const struct arc *arc = &flow->arcs[offer.arc];
    const struct graph_edge *edge = &flow->graph->edges[arc->edge];
    uint16_t chain = extend(chains, offer.chain, edge);
    uint16_t *place = chain ? place_for(flow, arc->to, chain) : NULL;
    if (!place)
        return;
    if (begins_with(chains, offer.chain, chain)) {
        for (uint16_t id = offer.chain; id != chain; id = chains->items[id].parent)
            add_loop(&chains->items[chain], chains->items[id].step);
        add_loop(&chains->items[chain], edge->step);
    }
    *place = chain;
    offer_on(flow, arc->to, chain);
}

static void drain(struct flow *flow)
{
    while (flow->top < flow->capacity || flow->first < flow->last)
        accept(flow, flow->offers[flow->top < flow->capacity ? flow->top++ : flow->first++]);
    flow->first = flow->last = 0;
    for (uint32_t node = 1; node < flow->graph->node_count; node++)
        flow->closed[node] = flow->chains->of_node[node][0] != 0;
}

static void flow_tier(struct flow *flow, enum graph_tier tier)
{
    flow->tier = tier;
    offer_on(flow, 0, 0);
    for (uint32_t node = 1; node < flow->graph->node_count; node++) {
        for (size_t i = 0; i < CHAINS_PER_NODE && flow->chains->of_node[node][i]; i++)
            offer_on(flow, node, flow->chains->of_node[node][i]);
    }
    drain(flow);
}

/* What no root leads to starts where the search ended: at a node with no referrer or, in a cycle, at an open one. */
static void flow_from_loose_ends(struct flow *flow, bool cycles)
{
    uint16_t unknown = child_of(flow->chains, 0, CHAINS_UNKNOWN_STEP, true);
    for (uint32_t id = 1; unknown && id < flow->graph->node_count; id++) {
        const struct graph_node *node = &flow->graph->nodes[id];
        if (node->flags & GRAPH_WANTED && !flow->closed[id] && (cycles ? graph_is_open(node) : !node->edges)) {
            flow->chains->of_node[id][0] = unknown;
            offer_on(flow, id, unknown);
        }
    }
    drain(flow);
}

bool chains_find(struct chains *chains, struct graph *graph)
{
    *chains = (struct chains){
        .items = calloc(CHAINS_MAX, sizeof *chains->items),
        .count = 1,
        .slots = calloc(SLOTS, sizeof *chains->slots),
        .of_node = calloc(graph->node_count, sizeof *chains->of_node),
    };
    struct flow flow = {
        .chains = chains,
        .graph = graph,
        .starts = calloc((size_t)graph->node_count + 1, sizeof *flow.starts),
        .arcs = calloc(graph->edge_count, sizeof *flow.arcs),
        .closed = calloc(graph->node_count, sizeof *flow.closed),
        .capacity =
            (size_t)graph->edge_count * CHAINS_PER_NODE, /* an arc carries each chain of its start once a tier */
    };
    flow.top = flow.capacity;
    flow.offers = calloc(flow.capacity, sizeof *flow.offers);
    bool fits =
        chains->items && chains->slots && chains->of_node && flow.starts && flow.arcs && flow.closed && flow.offers;
    if (fits) {
        turn_edges_around(&flow);
        flow_tier(&flow, GRAPH_STRONG);
        for (uint32_t node = 1; node < graph->node_count; node++)
            graph->nodes[node].held = flow.closed[node];
        flow_tier(&flow, GRAPH_LOCAL);
        flow_tier(&flow, GRAPH_SOFT);
        flow_from_loose_ends(&flow, false);
        flow_from_loose_ends(&flow, true);
    }
    free(flow.starts);
    free(flow.arcs);
    free(flow.closed);
    free(flow.offers);
    return fits;
}

void chains_free(struct chains *chains)
{
    free(chains->items);
    free(chains->slots);
    free(chains->of_node);
    *chains = (struct chains){0};
}
