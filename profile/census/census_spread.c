#include "profile/census/census_spread.h"

#include "profile/census/census_path.h"

#include <math.h>

static double share_of(uint64_t part, uint64_t whole)
{
    return whole > 0 ? fmin((double)part / (double)whole, 1) : 0;
}

/* 0 if it has none. What a soft reference holds is another row's. */
static uint32_t heaviest_child(const struct census *census, uint32_t parent)
{
    uint32_t heaviest = 0;
    for (uint32_t id = parent + 1; id < census->node_count; id++) {
        if (census->nodes[id].parent == parent && census->nodes[id].kind != WIRE_LINK_SOFT &&
            (!heaviest || census->nodes[id].bytes > census->nodes[heaviest].bytes))
            heaviest = id;
    }
    return heaviest;
}

/*
 * Only an array's elements are weighed one by one. Those of a hash table are buckets, each of which has an entry or a
 * few. Where they are far fewer than the entries, they say nothing about one entry.
 */
static double largest_entry(const struct census *census, const struct wire_census_row *row)
{
    const struct census_node *end = &census->nodes[row->end], *elements = end;
    if (end->kind != WIRE_LINK_ELEMENT)
        elements = &census->nodes[heaviest_child(census, (uint32_t)row->end)];
    if (elements->kind != WIRE_LINK_ELEMENT || elements->instances <= row->entries / 4)
        return -1;
    return share_of(elements->largest_bytes, end->bytes);
}

static uint32_t main_field(const struct census *census, uint32_t end)
{
    uint32_t field = 0;
    for (uint32_t id = heaviest_child(census, end); id != 0 && census->nodes[id].bytes > census->nodes[end].bytes / 2;
         id = heaviest_child(census, id)) {
        if (census_path_is_own_field(census, id))
            field = id;
    }
    return field;
}

struct census_spread census_spread_of(const struct census *census, const struct wire_census_row *row)
{
    /* In a map of lists the holder is the map, and one of the lists may have nearly all. */
    bool at_end = !row->rest && census->nodes[row->holder].instances <= 1 && census->nodes[row->end].instances > 1;
    uint32_t id = (uint32_t)(at_end ? row->end : row->holder);
    const struct census_node *node = &census->nodes[id];
    struct census_spread spread = {.node = id, .instances = {node->instances, -1}, .entries = {row->entries, -1}};
    if (row->rest) /* the nodes' figures include the other rows */
        return spread;
    spread.instances.largest = share_of(node->largest_bytes, node->bytes);
    if (row->entries > 0)
        spread.entries.largest = largest_entry(census, row);
    spread.field = main_field(census, (uint32_t)row->end);
    if (spread.field)
        spread.field_share = share_of(census->nodes[spread.field].bytes, census->nodes[row->end].bytes);
    return spread;
}
