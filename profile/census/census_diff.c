#include "profile/census/census_diff.h"

#include "profile/util/memory.h"

#include <stdlib.h>

/*
 * Three sessions are cut into rows for their fields, and three thousand are one row for their map. Where one census
 * has a row inside the other's, the side that has more there decides.
 */
static bool lies_in_a_heavier_row(const struct census_match *match, uint32_t id, enum census_side side)
{
    enum census_side other = side == CENSUS_BEFORE ? CENSUS_AFTER : CENSUS_BEFORE;
    while ((id = match->nodes[id].parent) != 0) {
        const struct census_match_side *sides = match->nodes[id].sides;
        if (sides[other].row)
            return !sides[other].row->rest && sides[other].weight >= sides[side].weight;
    }
    return false;
}

static bool is_holder(const struct census_match *match, uint32_t id)
{
    const struct census_match_side *sides = match->nodes[id].sides;
    if (sides[CENSUS_BEFORE].row && sides[CENSUS_AFTER].row)
        return true;
    enum census_side side = sides[CENSUS_AFTER].row ? CENSUS_AFTER : CENSUS_BEFORE;
    return sides[side].row && !lies_in_a_heavier_row(match, id, side);
}

static struct census_diff_row open_row(const struct census_match_node *node)
{
    const struct census_match_side *before = &node->sides[CENSUS_BEFORE], *after = &node->sides[CENSUS_AFTER];
    enum census_side side = after->row ? CENSUS_AFTER : CENSUS_BEFORE;
    return (struct census_diff_row){.nodes = {before->node, after->node},
                                    .side = side,
                                    .named = node->sides[side].row,
                                    .moved = after->row && before->present && before->path != after->path};
}

/* What a census has under a holder that it left out is among the own bytes of the nearest node that it has. */
static void add_errors(struct census_diff_row *rows, const struct census_match *match, const uint32_t *row_of,
                       enum census_side side)
{
    bool *doubted = memory_new(match->count, sizeof *doubted);
    for (uint32_t id = 1; id < match->count; id++) {
        if (row_of[id] == row_of[match->nodes[id].parent] || match->nodes[id].sides[side].present)
            continue;
        uint32_t above = id;
        while (!match->nodes[above].sides[side].present)
            above = match->nodes[above].parent;
        int64_t unplaced = match->nodes[above].sides[side].own.bytes;
        rows[row_of[id]].error += unplaced;
        rows[row_of[above]].error += doubted[above] ? 0 : unplaced;
        doubted[above] = true;
    }
    free(doubted);
}

struct census_sum census_diff_change(const struct census_diff_row *row)
{
    const struct census_sum *before = &row->sums[CENSUS_BEFORE], *after = &row->sums[CENSUS_AFTER];
    return (struct census_sum){after->bytes - before->bytes, after->objects - before->objects,
                               after->direct_bytes - before->direct_bytes};
}

int64_t census_diff_weight(const struct census_diff_row *row)
{
    struct census_sum change = census_diff_change(row);
    return llabs(change.bytes) + llabs(change.direct_bytes);
}

static int greater_change_first(const void *left, const void *right)
{
    const struct census_diff_row *a = left, *b = right;
    if (census_diff_weight(a) != census_diff_weight(b))
        return census_diff_weight(a) > census_diff_weight(b) ? -1 : 1;
    return a->side != b->side ? (int)b->side - (int)a->side : (a->named > b->named) - (a->named < b->named);
}

struct census_diff census_diff_between(const struct census *before, const struct census *after)
{
    struct census_match match = census_match_trees(before, after);
    struct census_diff diff = {.censuses = {before, after}};
    /* Row 0 has what lies under no holder. */
    struct census_diff_row *rows = diff.rows = memory_new(1 + before->row_count + after->row_count, sizeof *rows);
    uint32_t *row_of = memory_new(match.count, sizeof *row_of), last = 0;
    for (uint32_t id = 0; id < match.count; id++) {
        const struct census_match_node *node = &match.nodes[id];
        row_of[id] = row_of[node->parent];
        if (is_holder(&match, id)) {
            rows[row_of[id]].rest = true;
            row_of[id] = ++last;
            rows[last] = open_row(node);
        }
        for (enum census_side side = 0; side < CENSUS_SIDES; side++) {
            census_match_add_sum(&rows[row_of[id]].sums[side], node->sides[side].own);
            census_match_add_sum(&diff.total.sums[side], node->sides[side].own);
        }
    }
    add_errors(rows, &match, row_of, CENSUS_BEFORE);
    add_errors(rows, &match, row_of, CENSUS_AFTER);
    for (uint32_t i = 1; i <= last; i++) {
        if (census_diff_weight(&rows[i]) > 0)
            rows[diff.count++] = rows[i];
    }
    qsort(rows, diff.count, sizeof *rows, greater_change_first);
    free(row_of);
    free(match.nodes);
    return diff;
}

void census_diff_clear(struct census_diff *diff)
{
    free(diff->rows);
    *diff = (struct census_diff){0};
}

struct census_path census_diff_path(const struct census_diff *diff, const struct census_diff_row *row,
                                    enum holders_style style)
{
    struct wire_census_row named = *row->named;
    named.end = row->rest ? named.holder : named.end;
    named.rest = row->rest;
    return census_path_of_row(diff->censuses[row->side], &named, style);
}

struct census_path census_diff_old_path(const struct census_diff *diff, const struct census_diff_row *row,
                                        enum holders_style style)
{
    uint32_t holder = row->nodes[CENSUS_BEFORE];
    return census_path_to(diff->censuses[CENSUS_BEFORE], holder, holder, style);
}
