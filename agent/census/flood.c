#include "agent/census/flood.h"

/* Marks an object, and returns 1 more than the mark that it had; or 0 if it is passed by. */
static inline uint32_t claim(struct walk *walk, uintptr_t target)
{
    struct marks_spot spot =
        marks_cover(&walk->marks, target) ? marks_find(&walk->marks, target) : (struct marks_spot){0};
    if (!spot.word || !walk->becomes[marks_get(spot)])
        return 0; /* the first pass has made room for every mark */
    enum mark old = marks_get(spot);
    marks_set(spot, walk->becomes[old]);
    return 1 + old;
}

static inline bool push(struct walk *walk, uintptr_t target)
{
    return (walk_is_crowded(walk) && walk_spill(walk, target)) ||
           frontier_push(&walk->frontier, (struct frontier_entry){target, 0, 0});
}

/* An entry's `from` is the position at which to read its target, which is marked already unless that is 0. */
static inline void visit(struct walk *walk, const struct cut *cut, struct frontier_entry entry)
{
    const struct heap *heap = walk->job->heap;
    struct heap_object *object = &walk->object;
    uintptr_t target = entry.target;
    uint32_t position = entry.from, claimed = 0;
    if (position == 0 && !(claimed = claim(walk, target)))
        return;
    if (!heap->read(heap->context, &(struct heap_place){.object = target, .position = position}, object))
        return;
    struct witness *witness = position == 0 && walk->watching ? witnesses_find(&walk->witnesses, target) : NULL;
    if (witness)
        walk_meet_again(walk, witness, cut->node);
    if (position == 0)
        walk->entered[claimed - 1] += object->size;
    bool fits =
        !object->next || frontier_push(&walk->frontier, (struct frontier_entry){target, 0, (uint32_t)object->next});
    for (const struct heap_edge *edge = object->edges; edge < object->edges + object->edge_count; edge++) {
        struct label label = labels_get(heap->labels, edge->label);
        if (label.tier <= walk->tier)
            fits &= push(walk, edge->target);
        else if (label.tier == TIER_LOCAL && label.flags & LABEL_ROOT)
            fits &= backlog_push(&walk->later[TIER_LOCAL], (struct frontier_entry){edge->target, edge->label, 0});
    }
    if (!fits)
        walk->outcome = CENSUS_NO_MEMORY;
}

static void drain(struct walk *walk, const struct cut *cut)
{
    struct frontier_entry ahead[WALK_AHEAD];
    for (size_t in = 0, out = 0; walk->outcome == CENSUS_DONE; out++) {
        while (in - out < WALK_AHEAD && walk->frontier.count > 0)
            marks_prefetch(&walk->marks, (ahead[in++ % WALK_AHEAD] = frontier_pop(&walk->frontier)).target);
        while (in - out < WALK_AHEAD && walk->spill.count > 0)
            marks_prefetch(
                &walk->marks,
                (ahead[in++ % WALK_AHEAD] = (struct frontier_entry){.target = spill_take(&walk->spill)}).target);
        if (in == out)
            return;
        visit(walk, cut, ahead[out % WALK_AHEAD]);
        if (++walk->steps % WALK_CHORES_EVERY == 0)
            walk_do_chores(walk);
    }
}

void flood_behind(struct walk *walk, const struct cut *cut, enum label_tier last)
{
    const struct frontier_entry *starts = cut->starts.items;
    walk->tier = last;
    for (size_t i = 0; walk->outcome == CENSUS_DONE && i < cut->starts.count; i++) {
        if (!frontier_push(&walk->frontier, (struct frontier_entry){starts[i].target, 0, 0}))
            walk->outcome = CENSUS_NO_MEMORY;
        if (i + 1 == cut->starts.count || walk->frontier.count >= walk->frontier.limit / 2)
            drain(walk, cut);
    }
}
