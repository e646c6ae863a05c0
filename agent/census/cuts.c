#include "agent/census/cuts.h"

static bool can_be_cleared(const struct paths *paths, uint32_t id)
{
    const struct path_node *node = paths_node(paths, id);
    enum wire_link_kind kind = paths_label(paths, id).kind;
    return !node->soft && labels_get(paths->labels, node->root).tier <= TIER_LOCAL && kind != WIRE_LINK_THREAD &&
           kind != WIRE_LINK_JVM && kind != WIRE_LINK_VIRTUAL_THREAD;
}

void cuts_add(struct cuts *cuts, const struct paths *paths, uint32_t node)
{
    if (cuts->count == CUTS_MAX || !can_be_cleared(paths, node) || cuts_above(cuts, paths, node))
        return;
    for (size_t i = 0; i < cuts->count; i++) {
        if (paths_is_under(paths, cuts->items[i].node, node))
            return;
    }
    uint32_t label = paths_node(paths, node)->label;
    bool whole = true;
    for (uint32_t id = 1; whole && id < paths->nodes.count; id++)
        whole = id == node || paths_node(paths, id)->label != label;
    cuts->items[cuts->count++] = (struct cut){.node = node, .whole = whole, .retained = -1};
}

bool cuts_is_passing(const struct paths *paths, const struct cut *cut)
{
    return labels_get(paths->labels, paths_node(paths, cut->node)->root).tier == TIER_LOCAL;
}

/* Of the objects that the field leads to on this path, the first and the heavy ones are known. */
static bool apply_by_target(struct cuts *cuts, const struct instances *instances, uint32_t id)
{
    uint32_t at = cuts->items[id - 1].node;
    const struct path_node *node = paths_node(instances->paths, at);
    const struct instances_heavy *heavy = instances->heavy.items;
    bool fits = map_put(&cuts->by_target, cuts_key(node->first_instance, node->label), id);
    for (size_t i = 0; fits && i < instances->heavy.count; i++)
        fits = heavy[i].node != at || map_put(&cuts->by_target, cuts_key(heavy[i].object, node->label), id);
    return fits;
}

bool cuts_apply(struct cuts *cuts, const struct instances *instances, bool passing)
{
    const struct paths *paths = instances->paths;
    pool_release(&cuts->by_label);
    map_release(&cuts->by_target);
    uint8_t *by_label = pool_add(&cuts->by_label, paths->labels->labels.count + 1, 1);
    for (uint32_t id = 1; by_label && id <= cuts->count; id++) {
        const struct cut *cut = &cuts->items[id - 1];
        if (cuts_is_passing(paths, cut) != passing)
            continue;
        by_label[paths_node(paths, cut->node)->label] = cut->whole ? (uint8_t)id : CUTS_BY_TARGET;
        if (!cut->whole && !apply_by_target(cuts, instances, id))
            return false;
    }
    return by_label;
}

const struct cut *cuts_above(const struct cuts *cuts, const struct paths *paths, uint32_t node)
{
    for (; node; node = paths_node(paths, node)->parent) {
        for (size_t i = 0; paths_is_holder(paths, node) && i < cuts->count; i++) {
            if (cuts->items[i].node == node)
                return &cuts->items[i];
        }
    }
    return NULL;
}

void cuts_release(struct cuts *cuts)
{
    for (size_t i = 0; i < cuts->count; i++)
        pool_release(&cuts->items[i].starts);
    pool_release(&cuts->by_label);
    map_release(&cuts->by_target);
    cuts->count = 0;
}
