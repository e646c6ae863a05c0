#include "agent/census/instances.h"

bool instances_open(struct instances *instances, struct paths *paths, uint64_t heavy_weight)
{
    *instances = (struct instances){.paths = paths, .counting = true, .heavy_weight = heavy_weight};
    return pool_add(&instances->items, 1, sizeof(struct instance));
}

void instances_close(struct instances *instances)
{
    pool_release(&instances->items);
    pool_release(&instances->heavy);
}

size_t instances_resident(const struct instances *instances)
{
    return pool_resident(&instances->items) + pool_resident(&instances->heavy);
}

void instances_note_heavy(struct instances *instances, uintptr_t object, uint32_t node)
{
    if (!paths_is_holder(instances->paths, node))
        return;
    struct instances_heavy *heavy = pool_add(&instances->heavy, 1, sizeof *heavy);
    if (heavy)
        *heavy = (struct instances_heavy){object, node};
    instances->paths->failed |= !heavy;
    paths_node(instances->paths, node)->pinned = true;
}

void instances_thin_paths(struct instances *instances)
{
    for (uint32_t id = 1; id < instances->items.count; id++) {
        const struct instance *instance = instances_get(instances, id);
        if (instance->holds)
            paths_node(instances->paths, instance->node)->busy = true;
    }
    paths_thin(instances->paths);
}
