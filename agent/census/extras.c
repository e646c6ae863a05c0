#include "agent/census/extras.h"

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
    *loaders =
        (struct extras_loaders){object->class_name, node, loaders->count + 1, loaders->classes + object->defined - 1};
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
