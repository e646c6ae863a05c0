/* A heap that stands still, as the walk sees it. agent/layout/ reads HotSpot's, and the unit tests make their own. */
#ifndef AGENT_CENSUS_HEAP_H
#define AGENT_CENSUS_HEAP_H

#include "agent/census/labels.h"

enum {
    HEAP_EDGES_MAX = 256
};

/* A reference that keeps its target alive, if only softly. */
struct heap_edge {
    uintptr_t target;
    uint32_t label;
};

struct heap_root {
    uintptr_t target;
    uint32_t label;
    bool claims; /* no other path gets the object itself, whatever its tier: it is a thread, a class or a loader */
};

/* The object to read, and how the walk came to it. */
struct heap_place {
    uintptr_t object;
    uint64_t position; /* 0, or the `next` of an earlier read of this object */
    uint32_t label;    /* of the reference that led to it; only at position 0 */
    uint32_t root;     /* the label at the start of its path */
};

struct heap_object {
    /* A read at position 0 sets these. */
    uint32_t class_name; /* a text */
    uint32_t defined;    /* for a class loader but the JDK's own three: 1 more than its classes. Else 0 */
    uint64_t size;
    uint64_t direct_address, direct_size; /* the memory of a direct buffer that is not a view of another; else 0 */

    /* Every read sets these. */
    uint64_t next; /* where its further edges start, or 0 if these are the last */
    size_t edge_count;
    struct heap_edge edges[HEAP_EDGES_MAX];
};

struct heap {
    uintptr_t low, high;    /* the walk counts a target outside these as unread */
    unsigned granule_shift; /* no two objects start within one aligned block of this many bytes: 4, or 3 */
    const struct heap_root *roots;
    size_t root_count;
    struct labels *labels;

    /*
     * False if there is no object at that address, which must not crash it. The walk reads an object several times, and
     * must get the same edges and labels each time. It has prefetched the object's first bytes.
     */
    bool (*read)(void *context, const struct heap_place *place, struct heap_object *object);
    void *context;
};

#endif
