#include "profile/census/census_holders.h"

#include "profile/census/census_match.h"
#include "profile/census/census_path.h"
#include "profile/util/memory.h"

#include <stdlib.h>

enum {
    APART_MIN_MS = 2000
};

static bool is_narrow(const struct census_node *node)
{
    return wire_census_is_narrow(node->instances, node->largest_bytes, node->objects, node->bytes);
}

static uint32_t *find_holders(const struct census *census)
{
    uint32_t *of_node = memory_new(census->node_count, sizeof *of_node);
    bool *spread = memory_new(census->node_count, sizeof *spread);
    for (uint32_t id = 1; id < census->node_count; id++) {
        const struct census_node *node = &census->nodes[id];
        spread[id] = node->parent && (spread[node->parent] || !is_narrow(node));
        if (node->kind == WIRE_LINK_SOFT || of_node[node->parent] == CENSUS_HOLDERS_SOFT)
            of_node[id] = CENSUS_HOLDERS_SOFT;
        else
            of_node[id] =
                !node->parent || (!spread[id] && census_path_is_own_field(census, id)) ? id : of_node[node->parent];
    }
    free(spread);
    return of_node;
}

/* A path that the latest does not have counts for the holder above it. */
static double *bytes_in(const struct census_holders *holders, const struct census *census)
{
    struct census_match match = census_match_trees(census, holders->latest);
    double *bytes = memory_new(holders->latest->node_count, sizeof *bytes);
    uint32_t *holder_of = memory_new(match.count, sizeof *holder_of);
    for (size_t id = 1; id < match.count; id++) {
        const struct census_match_side *sides = match.nodes[id].sides;
        holder_of[id] = sides[CENSUS_AFTER].present ? holders->of_node[sides[CENSUS_AFTER].node]
                                                    : holder_of[match.nodes[id].parent];
        if (holder_of[id] != CENSUS_HOLDERS_SOFT)
            bytes[holder_of[id]] += (double)sides[CENSUS_BEFORE].own.bytes;
    }
    free(holder_of);
    free(match.nodes);
    return bytes;
}

struct census_holders census_holders_open(const struct censuses *censuses, int64_t from_ms)
{
    struct census_holders holders = {.latest = census_latest(censuses)};
    if (!holders.latest)
        return holders;
    holders.of_node = find_holders(holders.latest);
    for (size_t i = 0; i < censuses->count; i++) {
        const struct census *census = censuses->items[i];
        if (census != holders.latest &&
            (census->time_ms < from_ms || censuses->items[i + 1]->time_ms - census->time_ms < APART_MIN_MS))
            continue;
        holders.times_ms[holders.count] = (double)census->time_ms;
        holders.bytes[holders.count++] = bytes_in(&holders, census);
    }
    return holders;
}

void census_holders_close(struct census_holders *holders)
{
    for (size_t i = 0; i < holders->count; i++)
        free(holders->bytes[i]);
    free(holders->of_node);
}

uint32_t census_holders_end(const struct census_holders *holders, uint32_t holder)
{
    const struct census *census = holders->latest;
    uint32_t end = holder;
    for (uint32_t id = holder + 1; id < census->node_count; id++) {
        const struct census_node *node = &census->nodes[id];
        if (node->parent == end && holders->of_node[id] == holder && is_narrow(node) &&
            node->bytes > census->nodes[end].bytes / 2)
            end = id;
    }
    return end;
}

bool census_holders_share(const struct census_holders *holders, uint32_t holder, uint32_t other)
{
    const struct census *census = holders->latest;
    for (const struct wire_census_row *row = census->rows; row < census->rows + census->row_count; row++) {
        uint32_t first = holders->of_node[row->holder];
        for (size_t i = 0; (first == holder || first == other) && i < row->sharer_count; i++) {
            if (holders->of_node[row->sharers[i].node] == (first == holder ? other : holder) &&
                row->sharers[i].bytes > row->bytes / 4)
                return true;
        }
    }
    return false;
}
