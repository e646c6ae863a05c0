/*
 * One pass over the heap, which is one pause. It notes the references to the graph's open nodes, and tags their
 * referrers. A tag costs ten times as much as a visit, so few other objects get one.
 *
 * The JVM keeps every object that it has yet to visit on a stack, which for a long array is all its elements. So a
 * round takes such arrays a slice at a time, a pass for each. It also notes near which elements it found something,
 * so that later rounds can leave out the others.
 */
#ifndef AGENT_HOLDERS_WALK_H
#define AGENT_HOLDERS_WALK_H

#include "agent/holders/catalog.h"

#include <stdatomic.h>

enum {
    WALK_METHODS_MAX = 1024,
    WALK_DEFINED = 100, /* a kind of edge besides JVMTI's: from a loader to a class that it has defined */
    WALK_BLOCK = 256,   /* elements from one milestone to the next */
    WALK_BLOCKS = INT32_MAX / WALK_BLOCK + 1,
};

struct walk {
    struct graph *graph;
    struct catalog *catalog;
    const atomic_bool *cancelled;
    uint32_t eager_min; /* up to this count of nodes, every object is tagged */
    uint32_t eager_max; /* no node that is not needed yet is added beyond this count */

    /* What the next pass does. */
    uint8_t round; /* from 1 */
    uint32_t slice, slice_length;
    bool focused;          /* in place of a slice, it follows the elements in `near` */
    uint32_t linked_class; /* it notes by which entrance the objects of this class are reached */
    uint32_t barred;       /* it only looks, and keeps out of linked_class where this node refers to it */
    uint64_t deadline_ns;

    /* What the passes have found. */
    uint32_t slices;
    uint8_t *near;                       /* a bit for each block of elements; one set for all arrays */
    jmethodID methods[WALK_METHODS_MAX]; /* by an edge's index, from 1 */
    int32_t method_count;

    /* The state of a pass. */
    uint32_t pass, references;
    uint32_t entrance, marked_array, marked_block, visited_block;
    bool found_since_milestone, aborted;
};

enum walk_result {
    WALK_FINISHED,
    WALK_ABORTED, /* at the deadline, or it was cancelled */
    WALK_FAILED,
};

enum walk_result walk_pass(struct walk *walk);

#endif
