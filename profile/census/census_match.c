#include "profile/census/census_match.h"

#include "profile/census/census_path.h"
#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOVES_MAX = 64,
    MOVE_PARTS = 1000, /* a move of less than one of so many parts of the heap is not looked for */
};

struct matcher {
    const struct census *censuses[CENSUS_SIDES];
    uint32_t *ids[CENSUS_SIDES]; /* for each of a census's nodes, the matched one; 0 for a soft one */
    struct census_match match;
    size_t capacity;
    struct intern texts, links, paths;
    int64_t least_move;
};

struct move {
    uint32_t from, to;
};

void census_match_add_sum(struct census_sum *sum, struct census_sum part)
{
    sum->bytes += part.bytes;
    sum->objects += part.objects;
    sum->direct_bytes += part.direct_bytes;
}

static uint32_t child_of(struct matcher *matcher, uint32_t parent, uint32_t link, uint32_t kin)
{
    struct census_match *match = &matcher->match;
    uint32_t id = intern_add(&matcher->paths, (uint32_t[]){parent, link}, 2 * sizeof(uint32_t));
    if (id == match->count) {
        match->nodes = memory_grow(match->nodes, &matcher->capacity, id + 1, sizeof *match->nodes);
        match->nodes[match->count++] = (struct census_match_node){.parent = parent, .link = link, .kin = kin};
    }
    return id;
}

static uint32_t text_id(struct matcher *matcher, const struct census *census, uint32_t text)
{
    return intern_add(&matcher->texts, census_text(census, text), strlen(census_text(census, text)));
}

static uint32_t link_id(struct matcher *matcher, uint32_t kind, uint32_t text, uint32_t thread)
{
    return 1 + intern_add(&matcher->links, (uint32_t[]){kind, text, thread}, 3 * sizeof(uint32_t));
}

/* A link's loop is no part of its name, since it depends on the shape that a collection has at the moment. */
static uint32_t place_node(struct matcher *matcher, const struct census *census, uint32_t id, uint32_t parent)
{
    const struct census_node *node = &census->nodes[id];
    uint32_t text = text_id(matcher, census, node->text), thread = text_id(matcher, census, node->thread);
    uint32_t link = link_id(matcher, node->kind, text, thread), kin = 0;
    if (node->kind == WIRE_LINK_LOCAL) /* a thread hands it from method to method */
        kin = link_id(matcher, node->kind, UINT32_MAX, thread);
    else if (census_path_is_own_field(census, id) || (node->kind == WIRE_LINK_THREAD_LOCAL && node->text))
        kin = link_id(matcher, node->kind, text, UINT32_MAX);
    return child_of(matcher, parent, link, kin);
}

static void add_census(struct matcher *matcher, enum census_side side)
{
    const struct census *census = matcher->censuses[side];
    uint32_t *ids = matcher->ids[side] = memory_new(census->node_count, sizeof *ids);
    for (uint32_t id = 0; id < census->node_count; id++) {
        const struct census_node *node = &census->nodes[id];
        struct census_sum sum = {(int64_t)node->bytes, (int64_t)node->objects, (int64_t)node->direct_bytes};
        if (id > 0) {
            if (node->parent > 0 && ids[node->parent] == 0)
                continue;
            census_match_add_sum(&matcher->match.nodes[ids[node->parent]].sides[side].own,
                                 (struct census_sum){-sum.bytes, -sum.objects, -sum.direct_bytes});
            if (node->kind == WIRE_LINK_SOFT)
                continue;
            ids[id] = place_node(matcher, census, id, ids[node->parent]);
        }
        struct census_match_side *at = &matcher->match.nodes[ids[id]].sides[side];
        at->present = true;
        at->node = id;
        at->path = ids[id];
        at->instances += node->instances;
        census_match_add_sum(&at->own, sum);
    }
    for (size_t i = census->row_count; i-- > 0;) {
        if (ids[census->rows[i].holder] != 0)
            matcher->match.nodes[ids[census->rows[i].holder]].sides[side].row = &census->rows[i];
    }
}

static void weigh(struct census_match *match)
{
    for (enum census_side side = 0; side < CENSUS_SIDES; side++) {
        for (struct census_match_node *node = match->nodes; node < match->nodes + match->count; node++)
            node->sides[side].weight = node->sides[side].own.bytes + node->sides[side].own.direct_bytes;
        for (size_t id = match->count; --id > 0;)
            match->nodes[match->nodes[id].parent].sides[side].weight += match->nodes[id].sides[side].weight;
    }
}

static int64_t gain_at(const struct matcher *matcher, uint32_t id)
{
    const struct census_match_side *sides = matcher->match.nodes[id].sides;
    return sides[CENSUS_AFTER].weight - sides[CENSUS_BEFORE].weight;
}

static bool is_under(const struct matcher *matcher, uint32_t id, uint32_t above)
{
    while (id > above)
        id = matcher->match.nodes[id].parent;
    return id == above;
}

/* Keeps the move of the greater loss, and then that to the greater gain. */
static void consider(const struct matcher *matcher, struct move *best, struct move move)
{
    int64_t loss = -gain_at(matcher, move.from), gain = gain_at(matcher, move.to);
    if (loss < matcher->least_move || gain < matcher->least_move || is_under(matcher, move.from, move.to) ||
        is_under(matcher, move.to, move.from))
        return;
    if (!best->from || loss > -gain_at(matcher, best->from) ||
        (move.from == best->from && gain > gain_at(matcher, best->to)))
        *best = move;
}

/* Two fields that a census found to hold the same objects. */
static void consider_sharers(const struct matcher *matcher, enum census_side side, struct move *best)
{
    const struct census *census = matcher->censuses[side];
    for (const struct wire_census_row *row = census->rows; row < census->rows + census->row_count; row++) {
        for (size_t i = 0; i < row->sharer_count; i++) {
            uint32_t one = matcher->ids[side][row->holder];
            uint32_t other = matcher->ids[side][census_path_holder_of(census, (uint32_t)row->sharers[i].node)];
            if (one != 0 && other != 0 && row->sharers[i].bytes >= row->bytes / 2) {
                consider(matcher, best, (struct move){one, other});
                consider(matcher, best, (struct move){other, one});
            }
        }
    }
}

/* Entries come and go, so that one collection loses what another gains is no sign of a move. */
static bool is_of_an_entry(const struct matcher *matcher, uint32_t id)
{
    for (uint32_t above = id; (above = matcher->match.nodes[above].parent) != 0;) {
        for (enum census_side side = 0; side < CENSUS_SIDES; side++) {
            const struct wire_census_row *row = matcher->match.nodes[above].sides[side].row;
            if (row && row->entries > 0 && is_under(matcher, id, matcher->ids[side][row->end]))
                return true;
        }
    }
    return false;
}

/* One field by two paths, of which one has lost instances and most of its bytes, and the other has gained some. */
static void consider_kin(const struct matcher *matcher, struct move *best)
{
    const struct census_match *match = &matcher->match;
    uint32_t *gainers = memory_new(matcher->links.count + 1, sizeof *gainers); /* the greatest of each kin */
    for (uint32_t id = 1; id < match->count; id++) {
        const struct census_match_node *node = &match->nodes[id];
        int64_t most = gainers[node->kin] ? gain_at(matcher, gainers[node->kin]) : 0;
        if (node->kin && node->sides[CENSUS_AFTER].instances > node->sides[CENSUS_BEFORE].instances &&
            gain_at(matcher, id) > most && !is_of_an_entry(matcher, id))
            gainers[node->kin] = id;
    }
    for (uint32_t id = 1; id < match->count; id++) {
        const struct census_match_node *node = &match->nodes[id];
        const struct census_match_side *before = &node->sides[CENSUS_BEFORE], *after = &node->sides[CENSUS_AFTER];
        if (gainers[node->kin] && after->instances < before->instances && after->weight <= before->weight / 2 &&
            !is_of_an_entry(matcher, id))
            consider(matcher, best, (struct move){id, gainers[node->kin]});
    }
    free(gainers);
}

/* The one with a row names the result, or else the heavier. */
static void join_side(struct census_match_side *to, struct census_match_side *from)
{
    if (!from->row != !to->row ? from->row != NULL : from->present && (!to->present || from->weight > to->weight)) {
        to->node = from->node;
        to->path = from->path;
        to->row = from->row;
    }
    to->present |= from->present;
    to->instances += from->instances;
    census_match_add_sum(&to->own, from->own);
    *from = (struct census_match_side){0};
}

static void join(struct matcher *matcher, struct move move)
{
    size_t count = matcher->match.count;
    uint32_t *targets = memory_new(count, sizeof *targets);
    for (uint32_t id = move.from; id < count; id++) {
        struct census_match_node node = matcher->match.nodes[id];
        if (id != move.from && (!targets[node.parent] || !(node.sides[0].present || node.sides[1].present)))
            continue;
        targets[id] = id == move.from ? move.to : child_of(matcher, targets[node.parent], node.link, node.kin);
        struct census_match_node *from = &matcher->match.nodes[id], *to = &matcher->match.nodes[targets[id]];
        for (enum census_side side = 0; side < CENSUS_SIDES; side++)
            join_side(&to->sides[side], &from->sides[side]);
    }
    for (enum census_side side = 0; side < CENSUS_SIDES; side++) {
        for (uint32_t *id = matcher->ids[side]; id < matcher->ids[side] + matcher->censuses[side]->node_count; id++)
            *id = targets[*id] ? targets[*id] : *id;
    }
    free(targets);
    weigh(&matcher->match);
}

struct census_match census_match_trees(const struct census *before, const struct census *after)
{
    uint64_t larger = before->totals.bytes > after->totals.bytes ? before->totals.bytes : after->totals.bytes;
    struct matcher matcher = {.censuses = {before, after}, .least_move = (int64_t)(larger / MOVE_PARTS) + 1};
    child_of(&matcher, 0, 0, 0);
    add_census(&matcher, CENSUS_BEFORE);
    add_census(&matcher, CENSUS_AFTER);
    weigh(&matcher.match);
    for (int moves = 0; moves < MOVES_MAX; moves++) {
        struct move best = {0};
        consider_kin(&matcher, &best);
        consider_sharers(&matcher, CENSUS_BEFORE, &best);
        consider_sharers(&matcher, CENSUS_AFTER, &best);
        if (!best.from)
            break;
        join(&matcher, best);
    }
    free(matcher.ids[CENSUS_BEFORE]);
    free(matcher.ids[CENSUS_AFTER]);
    intern_clear(&matcher.texts);
    intern_clear(&matcher.links);
    intern_clear(&matcher.paths);
    return matcher.match;
}
