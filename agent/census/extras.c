#include "agent/census/extras.h"

enum {
    MANY_PATHS = 32
};

struct buffer {
    uint64_t address;
    uint32_t size, node; /* a buffer's capacity is an int */
};

static bool note_loader(struct extras *extras, uint32_t node, const struct heap_object *object)
{
    uint64_t key = (uint64_t)node << 32 | object->class_name;
    uint32_t id = map_get(&extras->loaders_by_key, key);
    if (!id) {
        id = (uint32_t)extras->loaders.count + 1;
        if (!pool_add(&extras->loaders, 1, sizeof(struct extras_loaders)) || !map_put(&extras->loaders_by_key, key, id))
            return false;
    }
    struct extras_loaders *loaders = (struct extras_loaders *)extras->loaders.items + id - 1;
    *loaders = (struct extras_loaders){object->class_name, node, loaders->count + 1,
                                       loaders->classes + object->defined - 1, node};
    return true;
}

bool extras_note(struct extras *extras, struct paths *paths, uint32_t node, const struct heap_object *object)
{
    paths_node(paths, node)->pinned = true;
    if (object->defined)
        return note_loader(extras, node, object);
    struct buffer *buffer = pool_add(&extras->buffers, 1, sizeof *buffer);
    if (buffer)
        *buffer = (struct buffer){object->direct_address, (uint32_t)object->direct_size, node};
    return buffer;
}

static int by_address(const void *left, const void *right)
{
    const struct buffer *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return a->size != b->size ? (a->size > b->size ? -1 : 1) : (a->node > b->node) - (a->node < b->node);
}

static int most_classes_first(const void *left, const void *right)
{
    const struct extras_loaders *a = left, *b = right;
    if (a->classes != b->classes)
        return a->classes > b->classes ? -1 : 1;
    return a->count != b->count ? (a->count > b->count ? -1 : 1) : (a->node > b->node) - (a->node < b->node);
}

static int by_class_and_above(const void *left, const void *right)
{
    const struct extras_loaders *a = left, *b = right;
    if (a->class_name != b->class_name)
        return a->class_name < b->class_name ? -1 : 1;
    return (a->above > b->above) - (a->above < b->above);
}

/* Makes one of those that have the same class and `above`, if there are at least so many. */
static void join_runs(struct pool *loaders, size_t least)
{
    struct extras_loaders *items = loaders->items;
    pool_sort(items, loaders->count, sizeof *items, by_class_and_above);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < loaders->count; first = end) {
        struct extras_loaders sum = {items[first].class_name, items[first].above, .above = items[first].above};
        for (; end < loaders->count && by_class_and_above(&sum, &items[end]) == 0; end++) {
            sum.count += items[end].count;
            sum.classes += items[end].classes;
        }
        if (end - first >= least)
            items[kept++] = sum;
        for (size_t i = first; end - first < least && i < end; i++)
            items[kept++] = items[i];
    }
    loaders->count = kept;
}

/*
 * Each script or proxy has a class with a name of its own, and so its loader has a path of its own. Goes up from those
 * with fewer than `light` loaders, and joins them where at least `least` meet, until no more than `goal` are left.
 */
static void join_loaders(struct pool *loaders, const struct paths *paths, uint64_t light, size_t least, size_t goal)
{
    struct extras_loaders *items = loaders->items;
    for (size_t i = 0; i < loaders->count; i++)
        items[i].above = items[i].node;
    for (unsigned depth = WIRE_CENSUS_DEPTH_MAX; depth > 1 && loaders->count > goal; depth--) {
        bool moved = false;
        for (size_t i = 0; i < loaders->count; i++) {
            const struct path_node *above = paths_node(paths, items[i].above);
            if (above->depth == depth && items[i].count < light) {
                items[i].above = above->parent;
                moved = true;
            }
        }
        if (moved)
            join_runs(loaders, least);
    }
}

void extras_settle(struct extras *extras, struct paths *paths)
{
    const struct buffer *buffers = extras->buffers.items;
    pool_sort(extras->buffers.items, extras->buffers.count, sizeof *buffers, by_address);
    uint64_t covered = 0;
    for (size_t i = 0; i < extras->buffers.count; i++) {
        uint64_t start = buffers[i].address > covered ? buffers[i].address : covered;
        uint64_t end = buffers[i].address + buffers[i].size;
        if (end > start) {
            paths_node(paths, buffers[i].node)->own_direct += end - start;
            covered = end;
        }
    }
    join_loaders(&extras->loaders, paths, MANY_PATHS, MANY_PATHS, 0);
    join_loaders(&extras->loaders, paths, UINT64_MAX, 2, WIRE_CENSUS_LOADERS_MAX);
    pool_sort(extras->loaders.items, extras->loaders.count, sizeof(struct extras_loaders), most_classes_first);
}

size_t extras_resident(const struct extras *extras)
{
    return pool_resident(&extras->buffers) + pool_resident(&extras->loaders) +
           pool_resident(&extras->loaders_by_key.slots);
}

void extras_release(struct extras *extras)
{
    pool_release(&extras->buffers);
    pool_release(&extras->loaders);
    map_release(&extras->loaders_by_key);
}
