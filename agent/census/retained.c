#include "agent/census/retained.h"

#include "agent/census/flood.h"

#include <string.h>

enum {
    ROWS_CUT = 32,
    ASKED_CUT = 32,
    SHARERS_MAX = 64,  /* of one row, among which the heaviest are chosen */
    SHARER_PARTS = 50, /* one with less than one of so many parts of a row is not named */
};

static void set_rule(struct walk *walk, struct cuts *cuts, enum mark none, enum mark once)
{
    walk->cuts = cuts;
    walk->becomes[MARK_NONE] = none;
    walk->becomes[MARK_ONCE] = once;
    memset(walk->entered, 0, sizeof walk->entered);
}

/* The lightest holder goes first, since one is walked twice if a later one shares with it. */
static void walk_behind_cuts(struct walk *walk, struct cuts *cuts, bool passing, enum label_tier last)
{
    struct cut *order[CUTS_MAX];
    size_t count = 0, shared_below = 0;
    bool with_paths = false; /* a row names only the holder that shares with it, and a sample the whole path */
    for (size_t i = 0; i < walk->job->sample_count; i++)
        with_paths |= walk->job->samples[i].asked;
    for (struct cut *cut = cuts->items; cut < cuts->items + cuts->count; cut++) {
        if (cuts_is_passing(&walk->paths, cut) != passing || cut->starts.count == 0)
            continue;
        uint64_t objects = paths_node(&walk->paths, cut->node)->objects;
        size_t at = count++;
        for (; at > 0 && paths_node(&walk->paths, order[at - 1]->node)->objects > objects; at--)
            order[at] = order[at - 1];
        order[at] = cut;
    }
    for (size_t i = 0; i < count; i++) {
        set_rule(walk, NULL, MARK_CURRENT, MARK_DONE);
        if (with_paths)
            walk_behind(walk, order[i], last);
        else
            flood_behind(walk, order[i], last);
        order[i]->retained = (int64_t)walk->entered[MARK_NONE];
        shared_below = walk->entered[MARK_ONCE] ? i : shared_below;
        marks_turn(&walk->marks);
    }
    /* All that a shared object refers to is shared, so a holder still reaches its own without passing through any. */
    walk->watching = false;
    for (size_t i = 0; i < shared_below; i++) {
        set_rule(walk, NULL, MARK_NONE, MARK_DONE);
        flood_behind(walk, order[i], last);
        order[i]->retained = (int64_t)walk->entered[MARK_ONCE];
    }
}

/*
 * A variable of a running method is no second holder of what a lasting root holds: under load there is always some
 * thread inside the map. So the holders that only such variables lead to are taken afterwards.
 */
static void run_pass(struct walk *walk, struct cuts *cuts, bool with_sizes)
{
    for (size_t i = 0; i < walk->witnesses.items.count; i++) {
        struct witness *witness = witnesses_get(&walk->witnesses, i);
        const struct cut *cut = cuts_above(cuts, &walk->paths, witness->node);
        witness->holder = cut ? cut->node : 0;
    }
    bool some_pass = false;
    for (size_t i = 0; i < cuts->count; i++)
        some_pass |= cuts_is_passing(&walk->paths, &cuts->items[i]);
    if (!witnesses_watch_held(&walk->witnesses))
        walk->outcome = CENSUS_NO_MEMORY;
    walk_start(walk);
    for (int passing = 0; passing <= (some_pass && with_sizes) && walk->outcome == CENSUS_DONE; passing++) {
        enum label_tier last = passing ? TIER_LOCAL : TIER_LOCAL - 1;
        marks_level(&walk->marks, MARK_DONE);
        walk->watching = true;
        set_rule(walk, cuts, MARK_DONE, MARK_NONE);
        if (!cuts_apply(cuts, &walk->instances, passing))
            walk->outcome = CENSUS_NO_MEMORY;
        if (walk_run(walk, last) && with_sizes)
            walk_behind_cuts(walk, cuts, passing, last);
    }
    walk->cuts = NULL;
}

/* The holder on a witness's further path: the last one before that path and the first go the same way. */
static uint32_t further_holder(const struct paths *paths, const struct witness *witness)
{
    uint32_t first = witness->node, further = witness->further[0];
    while (first != witness->holder && paths_node(paths, further)->parent &&
           paths_node(paths, first)->label == paths_node(paths, further)->label) {
        first = paths_node(paths, first)->parent;
        further = paths_node(paths, further)->parent;
    }
    return rows_holder_of(paths, further);
}

static void name_sharers(const struct walk *walk, struct wire_census_row *row)
{
    struct wire_row_sharer found[SHARERS_MAX];
    size_t count = 0;
    uint64_t all = 0;
    for (size_t i = 0; i < walk->witnesses.items.count; i++) {
        const struct witness *witness = witnesses_get(&walk->witnesses, i);
        uint64_t weight = witness->holder == row->holder ? witnesses_weight(&walk->witnesses, witness) : 0;
        all += weight;
        if (weight == 0 || !witness->further[0])
            continue;
        uint32_t holder = further_holder(&walk->paths, witness);
        size_t at = 0;
        while (at < count && found[at].node != holder)
            at++;
        if (at == count && count < SHARERS_MAX)
            found[count++] = (struct wire_row_sharer){holder, 0};
        if (at < count)
            found[at].bytes += weight;
    }
    uint64_t shared = row->bytes > (uint64_t)row->retained_bytes ? row->bytes - (uint64_t)row->retained_bytes : 0;
    while (row->sharer_count < WIRE_ROW_SHARERS_MAX && count > 0) {
        struct wire_row_sharer *best = found;
        for (size_t i = 1; i < count; i++)
            best = found[i].bytes > best->bytes ? &found[i] : best;
        uint64_t bytes = (uint64_t)((double)row->bytes * (double)best->bytes / (double)all);
        bytes = bytes < shared ? bytes : shared;
        if (bytes <= row->bytes / SHARER_PARTS)
            return;
        row->sharers[row->sharer_count++] = (struct wire_row_sharer){best->node, bytes};
        *best = found[--count];
    }
}

/* Cuts the holders of the asked samples, first those that have the most; or with `further` their second holders. */
static void cut_asked(const struct walk *walk, struct cuts *cuts, bool further)
{
    struct {
        uint32_t node, samples;
    } found[WIRE_ASKED_MAX];
    size_t count = 0;
    for (size_t i = 0; i < walk->job->sample_count && count < WIRE_ASKED_MAX; i++) {
        const struct witness *sample = witnesses_get(&walk->witnesses, i);
        if (!walk->job->samples[i].asked || !(further ? sample->further[0] : sample->node))
            continue;
        uint32_t holder = further ? further_holder(&walk->paths, sample) : rows_holder_of(&walk->paths, sample->node);
        size_t at = 0;
        while (at < count && found[at].node != holder)
            at++;
        if (at == count)
            found[count++].samples = 0;
        found[at].node = holder;
        found[at].samples++;
    }
    for (size_t taken = 0; taken < ASKED_CUT && count > 0; taken++) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            best = found[i].samples > found[best].samples ? i : best;
        cuts_add(cuts, &walk->paths, found[best].node);
        found[best] = found[--count];
    }
}

/* With the first and second holders of the asked samples cut, one more pass shows their third. */
static void find_third_holders(struct walk *walk, struct cuts *cuts)
{
    cut_asked(walk, cuts, false);
    size_t first_ones = cuts->count;
    cut_asked(walk, cuts, true);
    if (cuts->count > first_ones)
        run_pass(walk, cuts, false);
}

static void size_rows(struct walk *walk, struct rows *rows, struct cuts *cuts)
{
    if (cuts->count > 0)
        run_pass(walk, cuts, true);
    for (struct wire_census_row *row = rows->items; row < rows->items + rows->count; row++) {
        const struct cut *cut = cuts_above(cuts, &walk->paths, row->holder);
        if (!cut || cut->node != row->holder || cut->retained < 0)
            continue;
        row->retained_bytes = cut->retained;
        name_sharers(walk, row);
    }
}

/* A var or a ClassValue starts a path of its own, and the pass does not get there if the way to it was cut too. */
static void cut_hidden(const struct walk *walk, const struct cuts *cuts, struct cuts *hidden)
{
    for (const struct cut *cut = cuts->items; cut < cuts->items + cuts->count; cut++) {
        enum wire_link_kind kind = paths_label(&walk->paths, cut->node).kind;
        if (cut->retained < 0 && (kind == WIRE_LINK_CLOJURE_VAR || kind == WIRE_LINK_CLASS_VALUE))
            cuts_add(hidden, &walk->paths, cut->node);
    }
}

void retained_find(struct walk *walk, struct rows *rows)
{
    struct cuts cuts = {0}, hidden = {0};
    walk->counting = false;
    for (uint32_t id = 0; id < walk->paths.nodes.count; id++)
        paths_node(&walk->paths, id)->pinned = paths_node(&walk->paths, id)->depth > 0;
    cut_asked(walk, &cuts, false);
    for (size_t i = 0; i < rows->count && i < ROWS_CUT; i++) {
        const struct wire_census_row *row = &rows->items[i];
        bool has_rows_under = paths_node(&walk->paths, row->holder)->weight > row->bytes + row->direct_bytes;
        if (!has_rows_under)
            cuts_add(&cuts, &walk->paths, row->holder);
    }
    size_rows(walk, rows, &cuts);
    cut_hidden(walk, &cuts, &hidden);
    cuts_release(&cuts);
    size_rows(walk, rows, &hidden);
    cuts_release(&hidden);
    find_third_holders(walk, &cuts);
    cuts_release(&cuts);
}
