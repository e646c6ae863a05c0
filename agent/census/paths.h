/*
 * The tree of paths from the roots, with the objects of each class that were counted at each node.
 *
 * A path that repeats itself folds back to an earlier node, so a list or a tree of any size has a few nodes. When there
 * are many all the same, the light ones are merged into their parents.
 */
#ifndef AGENT_CENSUS_PATHS_H
#define AGENT_CENSUS_PATHS_H

#include "agent/census/labels.h"

enum {
    PATHS_LOOPS = 4
};

#define PATHS_FOLDED ((uint32_t)1 << 31) /* beside a node's id */

struct path_node {
    uint32_t parent, label;
    uint32_t root;               /* the label at the start of its path */
    uint32_t loops[PATHS_LOOPS]; /* labels that have led back to it */
    uint32_t cell;               /* the last that was used */
    uint8_t depth;               /* 1 at a root; 0 for node 0, and for a free one */
    bool soft;                   /* its path has a soft reference */
    bool pinned;                 /* its id is kept somewhere, so it is never merged */
    bool busy;                   /* the same, for the next paths_thin only */

    /* An instance is an object that the node's own label led to, with all that was first reached through that. */
    uint64_t instances, largest;
    uintptr_t first_instance;
    uint64_t own_direct;

    /* From paths_sum. */
    uint32_t child, sibling;
    uint32_t class_name; /* the commonest of its own objects */
    uint32_t row;        /* from 1; set by rows_find */
    uint64_t own_objects;
    uint64_t objects, bytes, direct; /* with all nodes under it */
    uint64_t weight;                 /* the same bytes and direct bytes, but for those behind a first soft reference */
};

struct path_cell {
    uint32_t node; /* with PATHS_FOLDED for objects of nodes that were merged into it */
    uint32_t class_name;
    uint64_t objects, bytes;
};

struct paths {
    const struct labels *labels;
    struct pool nodes, cells; /* item 0 of each stands for none */
    struct map steps, cells_by_key;
    uint32_t free;
    size_t used, limit; /* nodes */
    bool failed;        /* memory ran short */
};

bool paths_open(struct paths *paths, const struct labels *labels, size_t limit);
void paths_close(struct paths *paths);
size_t paths_resident(const struct paths *paths);

/* It moves when a node is added. */
static inline struct path_node *paths_node(const struct paths *paths, uint32_t id)
{
    return (struct path_node *)paths->nodes.items + id;
}

static inline struct label paths_label(const struct paths *paths, uint32_t id)
{
    return labels_get(paths->labels, paths_node(paths, id)->label);
}

/* For the two below. */
uint32_t paths_new_step(struct paths *paths, uint32_t from, uint32_t label);
uint32_t paths_find_cell(struct paths *paths, uint32_t node, uint32_t class_name);

/* Where a reference from an object at that node leads: a child, or `from` or an ancestor with PATHS_FOLDED. */
static inline uint32_t paths_step(struct paths *paths, uint32_t from, uint32_t label)
{
    uint32_t to = map_get(&paths->steps, (uint64_t)(from + 1) << 32 | label);
    return to ? to : paths_new_step(paths, from, label);
}

static inline void paths_count(struct paths *paths, uint32_t id, uint32_t class_name, uint64_t size)
{
    struct path_node *node = paths_node(paths, id);
    if (!node->cell || ((struct path_cell *)paths->cells.items)[node->cell].class_name != class_name)
        node->cell = paths_find_cell(paths, id, class_name);
    struct path_cell *cell = (struct path_cell *)paths->cells.items + node->cell;
    cell->objects++;
    cell->bytes += size;
}

/* Links each node to its children and adds up its figures. Node 0 gets the roots and the totals. */
void paths_sum(struct paths *paths);

/* Merges the light nodes that are neither pinned nor busy. Call it when `used` has reached `limit`. */
void paths_thin(struct paths *paths);

/* Whether `id` is `ancestor` or lies under it. */
bool paths_is_under(const struct paths *paths, uint32_t id, uint32_t ancestor);

/* Whether its link is one that a person could clear: a field of the program's own, or a root. */
bool paths_is_holder(const struct paths *paths, uint32_t id);

#endif
