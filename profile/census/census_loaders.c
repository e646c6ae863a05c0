#include "profile/census/census_loaders.h"

#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>

static int falling(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int compare_keepers(const void *left, const void *right)
{
    const struct wire_census_loaders *a = left, *b = right;
    if (a->class_id != b->class_id)
        return falling(b->class_id, a->class_id);
    return a->count != b->count ? falling(a->count, b->count) : falling(b->node, a->node);
}

static int compare_classes(const void *left, const void *right)
{
    const struct census_loader_class *a = left, *b = right;
    if (a->reflection != b->reflection)
        return a->reflection - b->reflection;
    return a->classes != b->classes ? falling(a->classes, b->classes) : strcmp(a->name, b->name);
}

struct census_loaders census_loaders_of(const struct census *census)
{
    size_t count = census->loaders_count;
    struct census_loaders loaders = {.items = memory_new(count, sizeof *loaders.items),
                                     .keepers = memory_new(count, sizeof *loaders.keepers)};
    for (size_t i = 0; i < count; i++)
        loaders.keepers[i] = census->loaders[i];
    qsort(loaders.keepers, count, sizeof *loaders.keepers, compare_keepers);
    for (const struct wire_census_loaders *keeper = loaders.keepers; keeper < loaders.keepers + count; keeper++) {
        if (keeper == loaders.keepers || keeper[-1].class_id != keeper->class_id) {
            const char *name = census_text(census, census->classes[keeper->class_id].name);
            bool reflection = strcmp(name, "jdk.internal.reflect.DelegatingClassLoader") == 0;
            loaders.items[loaders.count++] =
                (struct census_loader_class){.name = name, .reflection = reflection, .keepers = keeper};
        }
        struct census_loader_class *item = &loaders.items[loaders.count - 1];
        item->count += keeper->count;
        item->classes += keeper->classes;
        item->keeper_count++;
    }
    qsort(loaders.items, loaders.count, sizeof *loaders.items, compare_classes);
    return loaders;
}

void census_loaders_clear(struct census_loaders *loaders)
{
    free(loaders->items);
    free(loaders->keepers);
    *loaders = (struct census_loaders){0};
}

bool census_loaders_are_kept_alike(const struct census *census, const struct wire_census_loaders *keeper,
                                   const struct wire_census_loaders *other)
{
    const struct census_node *a = &census->nodes[keeper->node], *b = &census->nodes[other->node];
    for (; a != b && a->kind == b->kind && a->text == b->text; b = &census->nodes[b->parent])
        a = &census->nodes[a->parent];
    return a == b;
}
