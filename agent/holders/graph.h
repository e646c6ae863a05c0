/*
 * The part of the heap's graph that the search has met: a node for each tagged object, and the references to it.
 * Plain data of a fixed size, so that it can grow inside a pause. Ids start at 1, and a node's id is its object's tag.
 */
#ifndef AGENT_HOLDERS_GRAPH_H
#define AGENT_HOLDERS_GRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum graph_flag {
    GRAPH_WANTED = 1,     /* a sample, or it leads to one */
    GRAPH_SEARCHED = 2,   /* a round has looked for its referrers */
    GRAPH_GONE = 4,       /* a whole round did not reach it */
    GRAPH_PERMANENT = 8,  /* a class that counts as a root */
    GRAPH_THREAD = 16,    /* a running thread: a root, whatever else refers to it */
    GRAPH_WIDE = 32,      /* a long array */
    GRAPH_MILESTONE = 64, /* an element of one; `other` is its index */
    GRAPH_ENTRANCE = 128, /* of a long linked structure */
};

struct graph_node {
    uint32_t class_id; /* the node of its class, or 0 */
    uint32_t edges;    /* the newest that leads to it, or 0 */
    uint32_t other;    /* a milestone's index, else a node: a thread-local entry's key or a linked object's entrance */
    uint8_t edge_count, flags;
    uint8_t seen_round;
    bool held : 1;          /* a chain of the first tier leads to it */
    bool in_first_pass : 1; /* a long array that the first pass of a round has come to */
};

/* A chain of a later tier is shown only where there is none of an earlier one. */
enum graph_tier {
    GRAPH_STRONG,
    GRAPH_LOCAL, /* through a variable on a stack, which often just borrows */
    GRAPH_SOFT,
    GRAPH_TIERS
};

struct graph_edge {
    uint32_t from; /* 0 for a root */
    uint32_t next; /* the next edge to the same node */
    int32_t index; /* of a field or a method; else 0 */
    uint8_t kind;  /* as the walk numbers references */
    /* How it reads in a chain. */
    unsigned tier : 2;
    bool own : 1;   /* a root, or a field of the program and not of the JDK */
    bool loops : 1; /* a field that leads to another object of its own class */
    uint16_t step;
};

struct graph {
    struct graph_node *nodes;
    struct graph_edge *edges;
    uint32_t node_count, node_max, edge_count, edge_max; /* the counts include the unused id 0 */
    bool overflowed;
};

/* False when memory is short. */
bool graph_open(struct graph *graph, uint32_t node_max);
void graph_close(struct graph *graph);

/* 0 when the graph is full. */
uint32_t graph_add_node(struct graph *graph, uint32_t class_id);

/* Whether `to` has room for one more edge like this from an object of `from_class`. */
bool graph_admits(const struct graph *graph, uint32_t to, struct graph_edge edge, uint32_t from_class);

/* Adds the edge unless `to` has it. */
void graph_add_edge(struct graph *graph, uint32_t to, struct graph_edge edge);

bool graph_is_root(const struct graph *graph, const struct graph_edge *edge);

/* Wanted, and its referrers are yet to be found. */
bool graph_is_open(const struct graph_node *node);

/* Makes every node wanted that leads to a wanted one. False when memory is short. */
bool graph_spread_wanted(struct graph *graph);

#endif
