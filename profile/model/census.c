#include "profile/model/census.h"

#include "profile/model/symtab.h"
#include "profile/util/memory.h"
#include "profile/util/text.h"

#include <stdlib.h>

/* Far above any heap, and low enough that a sum over all nodes fits in 63 bits. */
#define FIGURE_MAX (UINT64_C(1) << 48)

#define OUT_OF_RANGE "a census has a size or a count that is out of range"

struct census *census_new(void)
{
    struct census *census = memory_new(1, sizeof *census);
    census_add_text(census, "", 0);
    census->classes = memory_new(1, sizeof *census->classes);
    census->nodes = memory_new(1, sizeof *census->nodes);
    census->rows = memory_new(0, sizeof *census->rows);
    census->loaders = memory_new(0, sizeof *census->loaders);
    census->class_count = census->class_capacity = census->node_count = census->node_capacity = 1;
    return census;
}

void census_free(struct census *census)
{
    if (!census)
        return;
    intern_clear(&census->texts);
    free(census->classes);
    free(census->nodes);
    free(census->rows);
    free(census->loaders);
    free(census->places.items);
    free(census);
}

size_t census_measure(const struct census *census)
{
    if (!census)
        return 0;
    return sizeof *census + census->texts.bytes + census->class_capacity * sizeof *census->classes +
           census->node_capacity * sizeof *census->nodes + census->row_capacity * sizeof *census->rows +
           census->loaders_capacity * sizeof *census->loaders + census->places.capacity * sizeof *census->places.items;
}

uint32_t census_add_text(struct census *census, const char *bytes, size_t length)
{
    char clean[SYMTAB_TEXT_MAX + 1];
    return intern_add(&census->texts, clean, text_clean(clean, sizeof clean, bytes, length));
}

const char *census_text(const struct census *census, uint32_t id)
{
    return intern_key(&census->texts, id);
}

size_t census_depth(const struct census *census, uint32_t node)
{
    size_t depth = 0;
    for (; node != 0; node = census->nodes[node].parent)
        depth++;
    return depth;
}

bool census_is_under(const struct census *census, uint32_t node, uint32_t above)
{
    while (node > above)
        node = census->nodes[node].parent;
    return node == above;
}

const char *census_add_class(struct census *census, struct census_class class)
{
    if (census->class_count > WIRE_CENSUS_CLASSES_MAX)
        return "a census has too many classes";
    if ((class.objects | class.bytes) >= FIGURE_MAX)
        return OUT_OF_RANGE;
    census->classes = memory_grow(census->classes, &census->class_capacity, census->class_count + 1, sizeof class);
    census->classes[census->class_count++] = class;
    return NULL;
}

const char *census_add_node(struct census *census, struct census_node node)
{
    if (census->node_count > WIRE_CENSUS_NODES_MAX)
        return "a census has too many nodes";
    if (node.parent >= census->node_count || node.class_id >= census->class_count)
        return "a node of a census has an unknown parent or class";
    if (node.kind == WIRE_LINK_UNREACHABLE || node.kind == WIRE_LINK_LOOP)
        return "a node of a census is of a kind that no node has";
    if (census_depth(census, node.parent) >= WIRE_CENSUS_DEPTH_MAX)
        return "a path of a census is too long";
    if ((node.objects | node.bytes | node.direct_bytes | node.instances | node.largest_bytes) >= FIGURE_MAX)
        return OUT_OF_RANGE;
    census->nodes = memory_grow(census->nodes, &census->node_capacity, census->node_count + 1, sizeof node);
    census->nodes[census->node_count++] = node;
    return NULL;
}

static bool is_node(const struct census *census, uint64_t id)
{
    return id > 0 && id < census->node_count;
}

const char *census_add_row(struct census *census, const struct wire_census_row *row)
{
    if (census->row_count >= WIRE_CENSUS_ROWS_MAX)
        return "a census has too many rows";
    if (row->class_count > WIRE_ROW_CLASSES_MAX || row->sharer_count > WIRE_ROW_SHARERS_MAX)
        return "a row of a census has too many classes or other holders";
    bool known = is_node(census, row->holder) && is_node(census, row->end);
    uint64_t figures = row->objects | row->bytes | row->direct_bytes | row->entries;
    figures |= row->retained_bytes == -1 ? 0 : (uint64_t)row->retained_bytes;
    for (size_t i = 0; i < row->class_count; i++) {
        known &= row->classes[i].class_id < census->class_count;
        figures |= row->classes[i].objects | row->classes[i].bytes;
    }
    for (size_t i = 0; i < row->sharer_count; i++) {
        known &= is_node(census, row->sharers[i].node);
        figures |= row->sharers[i].bytes;
    }
    if (!known)
        return "a row of a census has an unknown node or class";
    if (!census_is_under(census, (uint32_t)row->end, (uint32_t)row->holder))
        return "a row of a census does not end under its holder";
    if (figures >= FIGURE_MAX)
        return OUT_OF_RANGE;
    census->rows = memory_grow(census->rows, &census->row_capacity, census->row_count + 1, sizeof *row);
    census->rows[census->row_count++] = *row;
    return NULL;
}

const char *census_add_loaders(struct census *census, struct wire_census_loaders loaders)
{
    if (census->loaders_count >= WIRE_CENSUS_LOADERS_MAX)
        return "a census has too many rows of class loaders";
    if (loaders.class_id >= census->class_count || !is_node(census, loaders.node))
        return "the class loaders of a census have an unknown node or class";
    if ((loaders.count | loaders.classes) >= FIGURE_MAX)
        return OUT_OF_RANGE;
    census->loaders =
        memory_grow(census->loaders, &census->loaders_capacity, census->loaders_count + 1, sizeof loaders);
    census->loaders[census->loaders_count++] = loaders;
    return NULL;
}

const char *census_set_totals(struct census *census, const struct wire_census_end *totals)
{
    if ((totals->objects | totals->bytes | totals->direct_bytes | totals->soft_bytes | totals->unread | totals->pauses |
         totals->pause_us | totals->total_pause_us | totals->walk_us | totals->walk_bytes | census->heap_used) >=
            FIGURE_MAX ||
        census->heap_max > INT64_MAX)
        return OUT_OF_RANGE;
    census->totals = *totals;
    census->nodes[0] =
        (struct census_node){.objects = totals->objects, .bytes = totals->bytes, .direct_bytes = totals->direct_bytes};
    return NULL;
}

struct sum {
    uint64_t objects, bytes, direct_bytes;
};

/* Returns whether the sum still fits in the whole. */
static bool add_part(struct sum *sum, struct sum part, const struct census_node *whole)
{
    sum->objects += part.objects;
    sum->bytes += part.bytes;
    sum->direct_bytes += part.direct_bytes;
    return sum->objects <= whole->objects && sum->bytes <= whole->bytes && sum->direct_bytes <= whole->direct_bytes;
}

static bool nodes_add_up(const struct census *census)
{
    struct sum *children = memory_new(census->node_count, sizeof *children);
    bool fit = true;
    for (size_t i = 1; i < census->node_count; i++) {
        const struct census_node *node = &census->nodes[i];
        fit &= add_part(&children[node->parent], (struct sum){node->objects, node->bytes, node->direct_bytes},
                        &census->nodes[node->parent]);
    }
    free(children);
    return fit;
}

const char *census_check_sums(const struct census *census)
{
    if (!nodes_add_up(census))
        return "the nodes of a census hold more than the node above them";
    struct sum classes = {0};
    for (size_t i = 1; i < census->class_count; i++) {
        const struct census_class *class = &census->classes[i];
        if (!add_part(&classes, (struct sum){class->objects, class->bytes, 0}, &census->nodes[0]))
            return "the classes of a census hold more than its total";
    }
    struct sum rows = {0};
    for (size_t i = 0; i < census->row_count; i++) {
        const struct wire_census_row *row = &census->rows[i];
        struct sum part = {row->objects, row->bytes, row->direct_bytes};
        if (!add_part(&rows, part, &census->nodes[0]) || !add_part(&(struct sum){0}, part, &census->nodes[row->holder]))
            return "the rows of a census hold more than their holders or its total";
        if (row->retained_bytes > (int64_t)census->totals.bytes)
            return "a row of a census retains more than its total";
    }
    return census->totals.soft_bytes > census->totals.bytes ? "soft references hold more than a census's total" : NULL;
}

const struct census *census_latest(const struct censuses *censuses)
{
    return censuses->count > 0 ? censuses->items[censuses->count - 1] : NULL;
}

_Static_assert(CENSUSES_MAX >= 4, "two are spared, and the last two are compared");

static size_t first_to_go(const struct censuses *censuses, uint32_t cause, int64_t out_of_memory_ms)
{
    size_t last_unasked = SIZE_MAX;
    size_t last_before_error = SIZE_MAX;
    for (size_t i = 0; i < censuses->count; i++) {
        if (censuses->items[i]->cause == WIRE_CENSUS_HEAP_FULL)
            last_unasked = i;
        if (censuses->items[i]->time_ms <= out_of_memory_ms)
            last_before_error = i;
    }
    for (size_t i = 0; cause == WIRE_CENSUS_CONFIRM && i < censuses->count; i++) {
        if (censuses->items[i]->cause == WIRE_CENSUS_CONFIRM && i != last_before_error)
            return i;
    }
    size_t oldest = 0;
    while (oldest == last_unasked || oldest == last_before_error)
        oldest++;
    return oldest;
}

void census_keep(struct censuses *censuses, struct census *census, int64_t out_of_memory_ms)
{
    if (censuses->count > 0) {
        free(censuses->items[censuses->count - 1]->places.items);
        censuses->items[censuses->count - 1]->places = (struct places){0};
    }
    if (censuses->count == CENSUSES_MAX) {
        size_t index = first_to_go(censuses, census->cause, out_of_memory_ms);
        census_free(censuses->items[index]);
        for (censuses->count--; index < censuses->count; index++)
            censuses->items[index] = censuses->items[index + 1];
    }
    censuses->items[censuses->count++] = census;
}

size_t census_measure_all(const struct censuses *censuses)
{
    size_t bytes = 0;
    for (size_t i = 0; i < censuses->count; i++)
        bytes += census_measure(censuses->items[i]);
    return bytes;
}

void census_free_all(struct censuses *censuses)
{
    while (censuses->count > 0)
        census_free(censuses->items[--censuses->count]);
}
