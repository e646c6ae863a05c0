/*
 * The objects under which the walk is still at work, each with the bytes that have been reached through it so far. A
 * finished one tells its node how heavy it was, which is how one large queue is told from a thousand small ones.
 */
#ifndef AGENT_CENSUS_INSTANCES_H
#define AGENT_CENSUS_INSTANCES_H

#include "agent/census/paths.h"

struct instance {
    uint32_t parent, node;
    uint32_t holds;   /* by references that wait, and by the instances under it */
    uint16_t members; /* objects that have folded into it, up to a few */
    bool admitted;    /* its turn among the large collections has come */
    uint64_t weight;
    uintptr_t object;  /* 0 for one that only stands for a node */
    uint64_t position; /* of the rest of a long array */
};

/* A heavy instance of a holder, other than its first. */
struct instances_heavy {
    uintptr_t object;
    uint32_t node;
};

struct instances {
    struct paths *paths;
    struct pool items; /* item 0 stands for none */
    uint32_t free;
    bool counting;
    uint64_t heavy_weight;
    struct pool heavy;
};

bool instances_open(struct instances *instances, struct paths *paths, uint64_t heavy_weight);
void instances_close(struct instances *instances);
size_t instances_resident(const struct instances *instances);

/* It moves when one is added. */
static inline struct instance *instances_get(const struct instances *instances, uint32_t id)
{
    return (struct instance *)instances->items.items + id;
}

/* It has one hold, and takes over one on its parent. 0 when memory is short. */
static inline uint32_t instances_add(struct instances *instances, uint32_t parent, uint32_t node, uintptr_t object,
                                     uint64_t weight)
{
    uint32_t id = instances->free;
    if (id) {
        instances->free = instances_get(instances, id)->parent;
    } else if (pool_add(&instances->items, 1, sizeof(struct instance))) {
        id = (uint32_t)instances->items.count - 1;
    } else {
        instances->paths->failed = true;
        return 0;
    }
    *instances_get(instances, id) = (struct instance){parent, node, .holds = 1, .weight = weight, .object = object};
    return id;
}

/* For instances_finish. */
void instances_note_heavy(struct instances *instances, uintptr_t object, uint32_t node);

/* Counts an instance at its node and in its parent. One with no references need never be added. */
static inline void instances_finish(struct instances *instances, uint32_t parent, uint32_t at, uintptr_t object,
                                    uint64_t weight)
{
    instances_get(instances, parent)->weight += weight;
    if (!object)
        return;
    struct path_node *node = paths_node(instances->paths, at);
    if (!node->first_instance)
        node->first_instance = object;
    else if (weight >= instances->heavy_weight)
        instances_note_heavy(instances, object, at);
    if (instances->counting) {
        node->instances++;
        node->largest = weight > node->largest ? weight : node->largest;
    }
}

/* Takes away one hold, and finishes those that have none left. Takes 0. */
static inline void instances_let_go(struct instances *instances, uint32_t id)
{
    while (id && --instances_get(instances, id)->holds == 0) {
        struct instance *instance = instances_get(instances, id);
        uint32_t parent = instance->parent;
        instances_finish(instances, parent, instance->node, instance->object, instance->weight);
        instance->parent = instances->free;
        instances->free = id;
        id = parent;
    }
}

/* As paths_thin, but it keeps the nodes that have an instance. */
void instances_thin_paths(struct instances *instances);

#endif
