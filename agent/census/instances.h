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

/* It takes over one hold on its parent. 0 when memory is short. */
static inline uint32_t instances_add(struct instances *instances, struct instance instance)
{
    uint32_t id = instances->free;
    if (id)
        instances->free = instances_get(instances, id)->parent;
    else if (pool_add(&instances->items, 1, sizeof instance))
        id = (uint32_t)instances->items.count - 1;
    else
        instances->paths->failed = true;
    if (id)
        *instances_get(instances, id) = instance;
    return id;
}

/* For instances_finish. */
void instances_note_heavy(struct instances *instances, uintptr_t object, uint32_t node);

/* Counts an instance at its node and in its parent. */
static inline void instances_finish(struct instances *instances, const struct instance *instance)
{
    instances_get(instances, instance->parent)->weight += instance->weight;
    if (!instance->object)
        return;
    struct path_node *node = paths_node(instances->paths, instance->node);
    if (!node->first_instance)
        node->first_instance = instance->object;
    else if (instance->weight >= instances->heavy_weight)
        instances_note_heavy(instances, instance->object, instance->node);
    if (instances->counting) {
        node->instances++;
        node->largest = instance->weight > node->largest ? instance->weight : node->largest;
    }
}

/* Takes away one hold, and finishes those that have none left. Takes 0. */
static inline void instances_let_go(struct instances *instances, uint32_t id)
{
    while (id && --instances_get(instances, id)->holds == 0) {
        struct instance *instance = instances_get(instances, id);
        uint32_t parent = instance->parent;
        instances_finish(instances, instance);
        instance->parent = instances->free;
        instances->free = id;
        id = parent;
    }
}

/* As paths_thin, but it keeps the nodes that have an instance. */
void instances_thin_paths(struct instances *instances);

#endif
