#include "agent/census/rows.h"

#include <string.h>

enum {
    HEAVY_PARTS = 200, /* a field with less than one of so many parts of the heap gets no row beside its object's */
};

struct candidate {
    uint64_t weight;
    uint32_t holder, end;
    bool rest;
};

struct search {
    const struct paths *paths;
    uint64_t heavy;
    struct pool candidates;
    bool failed;
};

static bool is_narrow(const struct path_node *node)
{
    return wire_census_is_narrow(node->instances, node->largest, node->objects, node->weight);
}

static bool starts_soft(const struct paths *paths, const struct path_node *node)
{
    return node->soft && !paths_node(paths, node->parent)->soft;
}

static bool leads_on(const struct search *search, const struct path_node *parent, const struct path_node *child)
{
    return !child->soft && is_narrow(child) && (child->weight >= search->heavy || child->weight > parent->weight / 2);
}

static bool spreads(const struct search *search, const struct path_node *node)
{
    uint64_t onward = 0, spread = node->weight;
    for (uint32_t id = node->child; id; id = paths_node(search->paths, id)->sibling) {
        const struct path_node *child = paths_node(search->paths, id);
        onward += leads_on(search, node, child) ? child->weight : 0;
        spread -= !child->soft && is_narrow(child) ? child->weight : 0;
    }
    return onward == 0 || spread > onward;
}

static void propose(struct search *search, struct candidate candidate)
{
    struct candidate *added = pool_add(&search->candidates, 1, sizeof *added);
    if (added)
        *added = candidate;
    search->failed |= !added;
}

struct below {
    uint64_t taken; /* by rows */
    uint32_t end;   /* the heaviest that is in no row yet */
};

/* NOLINTNEXTLINE(misc-no-recursion): at most WIRE_CENSUS_DEPTH_MAX deep. */
static struct below descend(struct search *search, uint32_t id)
{
    const struct paths *paths = search->paths;
    const struct path_node *node = paths_node(paths, id);
    bool ends = spreads(search, node);
    struct below below = {0, ends ? id : 0};
    for (uint32_t child = ends ? 0 : node->child; child; child = paths_node(paths, child)->sibling) {
        if (!leads_on(search, node, paths_node(paths, child)))
            continue;
        struct below found = descend(search, child);
        below.taken += found.taken;
        if (found.end && (!below.end || paths_node(paths, found.end)->weight > paths_node(paths, below.end)->weight))
            below.end = found.end;
    }
    uint64_t left = node->weight - below.taken;
    if (!paths_is_holder(paths, id) || (!below.end && left < search->heavy))
        return below;
    propose(search, (struct candidate){left, id, below.end ? below.end : id, !below.end});
    return (struct below){node->weight, 0};
}

static int heavier_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->weight != b->weight ? (a->weight > b->weight ? -1 : 1)
                                  : (a->holder > b->holder) - (a->holder < b->holder);
}

/* Under a list or a tree, only an array's elements or a list of the JDK's can be entries, as in a skip list. */
static bool may_be_entries(const struct paths *paths, const struct path_node *end, uint32_t child)
{
    const struct path_node *node = paths_node(paths, child);
    bool jdk_list = node->loops[0] && !(labels_get(paths->labels, node->loops[0]).flags & LABEL_OWN);
    return !is_narrow(node) && (!end->loops[0] || jdk_list || paths_label(paths, child).kind == WIRE_LINK_ELEMENT);
}

static uint64_t entries_at(const struct paths *paths, const struct path_node *end)
{
    uint64_t entries = end->own_objects;
    for (uint32_t id = end->soft ? 0 : end->child; id; id = paths_node(paths, id)->sibling) {
        if (paths_node(paths, id)->own_objects > entries && may_be_entries(paths, end, id))
            entries = paths_node(paths, id)->own_objects;
    }
    return entries > end->instances || end->soft ? entries : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): as above. */
static void hand_down(struct rows *rows, struct paths *paths, uint32_t id, uint32_t row)
{
    struct path_node *node = paths_node(paths, id);
    if (!node->row && !starts_soft(paths, node))
        node->row = row;
    if (node->row)
        rows->items[node->row - 1].direct_bytes += node->own_direct;
    for (uint32_t child = node->child; child; child = paths_node(paths, child)->sibling)
        hand_down(rows, paths, child, node->row);
}

static void rank_class(struct wire_census_row *row, struct wire_row_class class)
{
    size_t at = row->class_count;
    while (at > 0 && row->classes[at - 1].bytes < class.bytes)
        at--;
    if (at == WIRE_ROW_CLASSES_MAX)
        return;
    row->class_count += row->class_count < WIRE_ROW_CLASSES_MAX;
    memmove(&row->classes[at + 1], &row->classes[at], (row->class_count - 1 - at) * sizeof class);
    row->classes[at] = class;
}

static bool add_classes(struct rows *rows, const struct paths *paths)
{
    struct paths sums; /* for its cells, with rows in the place of nodes */
    bool fits = paths_open(&sums, paths->labels, 0);
    const struct path_cell *cells = paths->cells.items;
    for (size_t i = 1; fits && i < paths->cells.count; i++) {
        uint32_t row = paths_node(paths, cells[i].node & ~PATHS_FOLDED)->row;
        uint32_t id = row ? paths_find_cell(&sums, row, cells[i].class_name) : 0;
        struct path_cell *sum = (struct path_cell *)sums.cells.items + id;
        sum->objects += cells[i].objects;
        sum->bytes += cells[i].bytes;
        fits = !sums.failed;
    }
    for (size_t i = 1; fits && i < sums.cells.count; i++) {
        const struct path_cell *sum = (const struct path_cell *)sums.cells.items + i;
        struct wire_census_row *row = &rows->items[sum->node - 1];
        row->objects += sum->objects;
        row->bytes += sum->bytes;
        rank_class(row, (struct wire_row_class){sum->class_name, sum->objects, sum->bytes});
    }
    paths_close(&sums);
    return fits;
}

bool rows_find(struct rows *rows, struct paths *paths)
{
    struct search search = {.paths = paths, .heavy = paths_node(paths, 0)->bytes / HEAVY_PARTS + 1};
    for (uint32_t id = 1; id < paths->nodes.count; id++) {
        const struct path_node *node = paths_node(paths, id);
        if (node->depth && starts_soft(paths, node))
            propose(&search, (struct candidate){node->weight, id, id, false});
        else if (node->depth == 1)
            descend(&search, id);
    }
    const struct candidate *candidates = search.candidates.items;
    pool_sort(search.candidates.items, search.candidates.count, sizeof *candidates, heavier_first);
    for (rows->count = 0; rows->count < search.candidates.count && rows->count < WIRE_CENSUS_ROWS_MAX;) {
        const struct candidate *candidate = &candidates[rows->count];
        if (candidate->weight == 0)
            break;
        struct path_node *holder = paths_node(paths, candidate->holder);
        rows->items[rows->count++] = (struct wire_census_row){
            .holder = candidate->holder,
            .end = candidate->end,
            .retained_bytes = -1,
            .entries = candidate->rest ? 0 : entries_at(paths, paths_node(paths, candidate->end)),
            .rest = candidate->rest,
            .soft = holder->soft};
        holder->row = (uint32_t)rows->count;
    }
    pool_release(&search.candidates);
    hand_down(rows, paths, 0, 0);
    return !search.failed && add_classes(rows, paths);
}

uint32_t rows_holder_of(const struct paths *paths, uint32_t node)
{
    uint32_t holder = 0;
    for (; node; node = paths_node(paths, node)->parent) {
        if (paths_node(paths, node)->parent && !is_narrow(paths_node(paths, node)))
            holder = 0;
        else if (!holder && paths_is_holder(paths, node))
            holder = node;
    }
    return holder;
}
