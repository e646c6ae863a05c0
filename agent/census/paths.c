#include "agent/census/paths.h"

enum {
    LIGHT_PARTS = 8192 /* a node with less than one of so many parts of all bytes is light */
};

bool paths_open(struct paths *paths, const struct labels *labels, size_t limit)
{
    *paths = (struct paths){.labels = labels, .limit = limit};
    return pool_add(&paths->nodes, 1, sizeof(struct path_node)) && pool_add(&paths->cells, 1, sizeof(struct path_cell));
}

void paths_close(struct paths *paths)
{
    pool_release(&paths->nodes);
    pool_release(&paths->cells);
    map_release(&paths->steps);
    map_release(&paths->cells_by_key);
}

size_t paths_resident(const struct paths *paths)
{
    return pool_resident(&paths->nodes) + pool_resident(&paths->cells) + pool_resident(&paths->steps.slots) +
           pool_resident(&paths->cells_by_key.slots);
}

bool paths_is_under(const struct paths *paths, uint32_t id, uint32_t ancestor)
{
    while (id && id != ancestor)
        id = paths_node(paths, id)->parent;
    return id == ancestor;
}

bool paths_is_holder(const struct paths *paths, uint32_t id)
{
    return !paths_node(paths, id)->parent || paths_label(paths, id).flags & LABEL_OWN;
}

/*
 * The node to which a path folds back, or 0. A field may stand twice in a path, since a map of maps or a container in a
 * container is no loop yet. The JDK's fields count only since the last of the program's own, for every holder has them.
 */
static uint32_t fold_of(const struct paths *paths, uint32_t from, uint32_t id)
{
    struct label label = labels_get(paths->labels, id);
    const struct path_node *node = paths_node(paths, from);
    if (!from || (label.kind == WIRE_LINK_SOFT && !node->soft))
        return 0;
    if (label.flags & (LABEL_LOOP | LABEL_SILENT) || node->depth >= WIRE_CENSUS_DEPTH_MAX - 1)
        return from; /* the last place in a path is for a soft reference */
    if (label.kind == WIRE_LINK_ELEMENT)
        return node->label == id && paths_node(paths, node->parent)->label == id ? from : 0;
    if (node->label == id)
        return from;
    uint32_t last = 0;
    for (uint32_t at = from; at && paths_node(paths, at)->soft == node->soft; at = paths_node(paths, at)->parent) {
        if (paths_node(paths, at)->label == id && last)
            return last;
        if (paths_node(paths, at)->label == id)
            last = at;
        if (!(label.flags & LABEL_OWN) && paths_label(paths, at).flags & LABEL_OWN)
            break;
    }
    return 0;
}

static void add_loop(struct path_node *node, uint32_t label)
{
    size_t at = 0;
    while (at < PATHS_LOOPS && node->loops[at] && node->loops[at] != label)
        at++;
    if (at < PATHS_LOOPS)
        node->loops[at] = label;
}

static uint32_t add_node(struct paths *paths, uint32_t parent, uint32_t label)
{
    uint32_t id = paths->free;
    if (id)
        paths->free = paths_node(paths, id)->parent;
    else if (pool_add(&paths->nodes, 1, sizeof(struct path_node)))
        id = (uint32_t)paths->nodes.count - 1;
    else
        return 0;
    const struct path_node *above = paths_node(paths, parent);
    *paths_node(paths, id) =
        (struct path_node){.parent = parent,
                           .label = label,
                           .root = parent ? above->root : label,
                           .depth = (uint8_t)(above->depth + 1),
                           .soft = above->soft || labels_get(paths->labels, label).kind == WIRE_LINK_SOFT};
    paths->used++;
    return id;
}

uint32_t paths_new_step(struct paths *paths, uint32_t from, uint32_t label)
{
    uint32_t to = fold_of(paths, from, label);
    if (to && !(labels_get(paths->labels, label).flags & LABEL_SILENT)) {
        add_loop(paths_node(paths, to), label);
        for (uint32_t at = from; at != to; at = paths_node(paths, at)->parent)
            add_loop(paths_node(paths, to), paths_node(paths, at)->label);
    }
    to = to ? to | PATHS_FOLDED : add_node(paths, from, label);
    paths->failed |= !to || !map_put(&paths->steps, (uint64_t)(from + 1) << 32 | label, to);
    return to;
}

uint32_t paths_find_cell(struct paths *paths, uint32_t node, uint32_t class_name)
{
    uint64_t key = (uint64_t)node << 32 | (class_name + 1);
    uint32_t id = map_get(&paths->cells_by_key, key);
    if (id)
        return id;
    struct path_cell *cell = pool_add(&paths->cells, 1, sizeof *cell);
    id = (uint32_t)paths->cells.count - 1;
    if (!cell || !map_put(&paths->cells_by_key, key, id)) {
        paths->failed = true;
        return 0;
    }
    *cell = (struct path_cell){.node = node, .class_name = class_name};
    return id;
}

static void sum_cells(struct paths *paths)
{
    const struct path_cell *cells = paths->cells.items;
    for (uint32_t i = 1; i < paths->cells.count; i++) {
        struct path_node *node = paths_node(paths, cells[i].node & ~PATHS_FOLDED);
        node->objects += cells[i].objects;
        node->bytes += cells[i].bytes;
        node->weight += cells[i].bytes;
        if (cells[i].node & PATHS_FOLDED)
            continue;
        node->own_objects += cells[i].objects;
        if (!node->cell || cells[i].objects > cells[node->cell].objects) {
            node->cell = i;
            node->class_name = cells[i].class_name;
        }
    }
}

static void add_to_parent(struct paths *paths, uint32_t id)
{
    struct path_node *node = paths_node(paths, id), *parent = paths_node(paths, node->parent);
    parent->objects += node->objects;
    parent->bytes += node->bytes;
    parent->direct += node->direct;
    node->sibling = parent->child;
    parent->child = id;
    if (node->soft != parent->soft)
        return;
    parent->weight += node->weight;
    /* An instance is not told of what was reached through it in a later tier. */
    parent->largest = node->largest > parent->largest ? node->largest : parent->largest;
}

void paths_sum(struct paths *paths)
{
    uint32_t by_depth[WIRE_CENSUS_DEPTH_MAX + 1] = {0};
    for (uint32_t id = 0; id < paths->nodes.count; id++) {
        struct path_node *node = paths_node(paths, id);
        node->objects = node->own_objects = node->bytes = node->child = node->cell = 0;
        node->weight = node->direct = node->own_direct;
        node->sibling = by_depth[node->depth];
        by_depth[node->depth] = id;
    }
    sum_cells(paths);
    for (size_t depth = WIRE_CENSUS_DEPTH_MAX; depth > 0; depth--) {
        for (uint32_t id = by_depth[depth], next = 0; id; id = next) {
            next = paths_node(paths, id)->sibling;
            add_to_parent(paths, id);
        }
    }
}

/* Moves the cells of the nodes that are not busy to their nearest ancestors that are. */
static void merge_cells(struct paths *paths)
{
    size_t count = paths->cells.count;
    paths->cells.count = 1;
    map_release(&paths->cells_by_key);
    for (size_t i = 1; i < count; i++) {
        struct path_cell old = ((struct path_cell *)paths->cells.items)[i];
        while (!paths_node(paths, old.node & ~PATHS_FOLDED)->busy)
            old.node = paths_node(paths, old.node & ~PATHS_FOLDED)->parent | PATHS_FOLDED;
        uint32_t id = paths_find_cell(paths, old.node, old.class_name);
        struct path_cell *cell = (struct path_cell *)paths->cells.items + id;
        cell->objects += old.objects;
        cell->bytes += old.bytes;
    }
}

void paths_thin(struct paths *paths)
{
    paths_sum(paths);
    uint64_t light = paths_node(paths, 0)->bytes / LIGHT_PARTS;
    for (uint32_t id = 1; id < paths->nodes.count; id++) {
        const struct path_node *node = paths_node(paths, id);
        bool starts_soft = node->soft && !paths_node(paths, node->parent)->soft;
        if (!node->depth || !(node->pinned || node->busy || node->bytes > light || node->depth == 1 || starts_soft))
            continue;
        for (uint32_t at = id; at && (at == id || !paths_node(paths, at)->busy); at = paths_node(paths, at)->parent)
            paths_node(paths, at)->busy = true;
    }
    paths_node(paths, 0)->busy = true;
    merge_cells(paths);
    map_release(&paths->steps);
    for (uint32_t id = 1; id < paths->nodes.count; id++) {
        struct path_node *node = paths_node(paths, id);
        if (node->busy) {
            node->busy = false;
            node->cell = 0;
            paths->failed |= !map_put(&paths->steps, (uint64_t)(node->parent + 1) << 32 | node->label, id);
        } else if (node->depth) {
            *node = (struct path_node){.parent = paths->free};
            paths->free = id;
            paths->used--;
        }
    }
    paths->limit = paths->used * 2 > paths->limit ? paths->used * 2 : paths->limit;
}
