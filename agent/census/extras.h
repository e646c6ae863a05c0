/* What the walk notes of two kinds of object beside their size: direct buffers and class loaders. */
#ifndef AGENT_CENSUS_EXTRAS_H
#define AGENT_CENSUS_EXTRAS_H

#include "agent/census/heap.h"
#include "agent/census/paths.h"

struct extras_loaders {
    uint32_t class_name, node;
    uint64_t count, classes;
    uint32_t above; /* for extras_settle: `node`, or an ancestor where it may be joined with others */
};

/* Starts zeroed. */
struct extras {
    struct pool buffers;
    struct pool loaders;
    struct map loaders_by_key;
};

/* For an object that has a `direct_size` or is `defined`. False when memory is short. */
bool extras_note(struct extras *extras, struct paths *paths, uint32_t node, const struct heap_object *object);

/*
 * Gives each byte of direct memory to one node, and puts the loaders with the most classes first. Loaders on very many
 * paths are counted where those paths part.
 */
void extras_settle(struct extras *extras, struct paths *paths);

size_t extras_resident(const struct extras *extras);
void extras_release(struct extras *extras);

#endif
