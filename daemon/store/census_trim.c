#include "daemon/store/census_trim.h"

#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>

static bool is_heavy(uint64_t part, uint64_t whole)
{
    return part > 0 && part * CENSUS_TRIM_PARTS >= whole;
}

/* A flag for each node, which the caller frees. */
static bool *find_needed(const struct census *census)
{
    bool *needed = memory_new(census->node_count, sizeof *needed);
    for (size_t i = 0; i < census->row_count; i++) {
        const struct wire_census_row *row = &census->rows[i];
        needed[row->end] = true;
        for (size_t sharer = 0; sharer < row->sharer_count; sharer++)
            needed[row->sharers[sharer].node] = true;
    }
    for (size_t i = 0; i < census->loaders_count; i++)
        needed[census->loaders[i].node] = true;
    for (size_t id = census->node_count - 1; id > 0; id--) {
        const struct census_node *node = &census->nodes[id];
        needed[id] |=
            is_heavy(node->bytes, census->totals.bytes) || is_heavy(node->direct_bytes, census->totals.direct_bytes);
        needed[node->parent] |= needed[id];
    }
    return needed;
}

static uint32_t copy_text(struct census *to, const struct census *from, uint32_t id)
{
    const char *text = census_text(from, id);
    return census_add_text(to, text, strlen(text));
}

/* Returns each needed node's id in `to`, in an array that the caller frees. */
static uint32_t *copy_nodes(struct census *to, const struct census *from)
{
    bool *needed = find_needed(from);
    uint32_t *moved = memory_new(from->node_count, sizeof *moved);
    for (size_t id = 1; id < from->node_count; id++) {
        if (!needed[id])
            continue;
        struct census_node node = from->nodes[id];
        node.parent = moved[node.parent];
        node.text = copy_text(to, from, node.text);
        node.thread = copy_text(to, from, node.thread);
        node.loop = copy_text(to, from, node.loop);
        moved[id] = (uint32_t)to->node_count;
        census_add_node(to, node);
    }
    free(needed);
    return moved;
}

/* A sample at a node that is left out is placed at the nearest one above that is kept. */
static void copy_places(struct census *to, const struct census *from, const struct places *places,
                        const uint32_t *moved)
{
    for (size_t nth = 0; nth < places->count; nth++) {
        const struct place *place = &places->items[nth];
        uint32_t node = place->further ? 0 : place->node;
        while (node && !moved[node])
            node = from->nodes[node].parent;
        if (node)
            places_add(&to->places, (struct place){.number = place->number, .node = moved[node]});
    }
}

struct census *census_trim(const struct census *census, const struct places *places)
{
    struct census *kept = census_new();
    kept->time_ms = census->time_ms;
    kept->cause = census->cause;
    kept->heap_used = census->heap_used;
    kept->heap_max = census->heap_max;
    kept->unreached = census->unreached;
    census_set_totals(kept, &census->totals);
    for (size_t id = 1; id < census->class_count; id++) {
        struct census_class class = census->classes[id];
        class.name = copy_text(kept, census, class.name);
        census_add_class(kept, class);
    }
    uint32_t *moved = copy_nodes(kept, census);
    for (size_t i = 0; i < census->row_count; i++) {
        struct wire_census_row row = census->rows[i];
        row.holder = moved[row.holder];
        row.end = moved[row.end];
        for (size_t sharer = 0; sharer < row.sharer_count; sharer++)
            row.sharers[sharer].node = moved[row.sharers[sharer].node];
        census_add_row(kept, &row);
    }
    for (size_t i = 0; i < census->loaders_count; i++) {
        struct wire_census_loaders loaders = census->loaders[i];
        loaders.node = moved[loaders.node];
        census_add_loaders(kept, loaders);
    }
    copy_places(kept, census, places, moved);
    free(moved);
    return kept;
}
