#include "agent/holders/graph.h"

#include <stdlib.h>

enum {
    EDGES_PER_NODE = 3,
    /* A singleton may have millions of referrers, and a few of each sort tell enough. */
    EDGES_MAX = 32,
    ALIKE_MAX = 4,
};

bool graph_open(struct graph *graph, uint32_t node_max)
{
    *graph = (struct graph){.node_count = 1, .node_max = node_max, .edge_count = 1};
    graph->edge_max = node_max * EDGES_PER_NODE;
    graph->nodes = calloc(graph->node_max, sizeof *graph->nodes);
    graph->edges = calloc(graph->edge_max, sizeof *graph->edges);
    return graph->nodes && graph->edges;
}

void graph_close(struct graph *graph)
{
    free(graph->nodes);
    free(graph->edges);
}

uint32_t graph_add_node(struct graph *graph, uint32_t class_id)
{
    if (graph->node_count == graph->node_max) {
        graph->overflowed = true;
        return 0;
    }
    graph->nodes[graph->node_count].class_id = class_id;
    return graph->node_count++;
}

bool graph_is_root(const struct graph *graph, const struct graph_edge *edge)
{
    return edge->from == 0 || graph->nodes[edge->from].flags & GRAPH_PERMANENT;
}

bool graph_admits(const struct graph *graph, uint32_t to, struct graph_edge edge, uint32_t from_class)
{
    if (graph->nodes[to].edge_count >= EDGES_MAX)
        return false;
    int alike = 0;
    for (uint32_t id = graph->nodes[to].edges; id; id = graph->edges[id].next) {
        const struct graph_edge *known = &graph->edges[id];
        alike +=
            known->kind == edge.kind && known->index == edge.index && graph->nodes[known->from].class_id == from_class;
    }
    return alike < ALIKE_MAX;
}

void graph_add_edge(struct graph *graph, uint32_t to, struct graph_edge edge)
{
    struct graph_node *node = &graph->nodes[to];
    if (edge.from == to || node->edge_count == UINT8_MAX)
        return;
    for (uint32_t id = node->edges; id; id = graph->edges[id].next) {
        const struct graph_edge *known = &graph->edges[id];
        if (known->from == edge.from && known->kind == edge.kind && known->index == edge.index)
            return;
    }
    if (graph->edge_count == graph->edge_max) {
        graph->overflowed = true;
        return;
    }
    edge.next = node->edges;
    node->edges = graph->edge_count++;
    node->edge_count++;
    graph->edges[node->edges] = edge;
}

bool graph_is_open(const struct graph_node *node)
{
    return (node->flags & (GRAPH_WANTED | GRAPH_SEARCHED | GRAPH_THREAD)) == GRAPH_WANTED;
}

bool graph_spread_wanted(struct graph *graph)
{
    uint32_t *pending = calloc(graph->node_count, sizeof *pending);
    if (!pending)
        return false;
    size_t count = 0;
    for (uint32_t id = 1; id < graph->node_count; id++) {
        if (graph->nodes[id].flags & GRAPH_WANTED)
            pending[count++] = id;
    }
    while (count > 0) {
        for (uint32_t id = graph->nodes[pending[--count]].edges; id; id = graph->edges[id].next) {
            const struct graph_edge *edge = &graph->edges[id];
            if (!graph_is_root(graph, edge) && !(graph->nodes[edge->from].flags & GRAPH_WANTED)) {
                graph->nodes[edge->from].flags |= GRAPH_WANTED;
                pending[count++] = edge->from;
            }
        }
    }
    free(pending);
    return true;
}
