#include "agent/layout/classes.h"

#include "wire/jdk_class.h"

#include <xxhash.h>

static uint64_t key_of(struct klass_symbol name)
{
    return XXH3_64bits(name.text, name.length) | 1;
}

static void mark_namesake(struct classes *classes, struct classes_class *class)
{
    classes_loader_of(classes, class)->namesakes += !class->namesake;
    class->namesake = true;
}

static bool add_class(struct classes *classes, const struct vm *vm, uintptr_t klass)
{
    struct classes_class *class = pool_add(&classes->classes, 1, sizeof *class);
    if (!class)
        return false;
    uint32_t id = (uint32_t)classes->classes.count;
    *class = (struct classes_class){klass, (uint32_t)classes->loaders.count - 1, false};
    struct classes_loader *loader = classes_loader_of(classes, class);
    loader->count++;
    if (!map_put(&classes->by_klass, klass, id))
        return false;
    if (klass_helper(vm, klass) < 0)
        return true;
    loader->defined++;
    uint64_t key = key_of(klass_symbol(vm, klass));
    uint32_t other = map_get(&classes->by_name, key);
    if (other && classes_at(classes, other - 1)->loader != class->loader) {
        mark_namesake(classes, classes_at(classes, other - 1));
        mark_namesake(classes, class);
    }
    return map_put(&classes->by_name, key, id);
}

static bool is_of_jdk(const struct vm *vm, uintptr_t loader)
{
    if (memory_room(vm->heap, loader) < vm->header_size)
        return !loader;
    return klass_extends(vm, vm_klass(vm, loader), "jdk/internal/loader/BuiltinClassLoader");
}

static bool add_loader(struct classes *classes, const struct vm *vm, uintptr_t data)
{
    struct classes_loader *loader = pool_add(&classes->loaders, 1, sizeof *loader);
    if (!loader)
        return false;
    loader->first = (uint32_t)classes->classes.count;
    if (!memory_get(vm->memory, data + vm->at.data_of_one_class, 1)) {
        uintptr_t handle = vm_word(vm, data + vm->at.data_loader);
        loader->object = vm_handle(vm, handle);
        loader->of_jdk = (loader->object || !handle) && is_of_jdk(vm, loader->object);
    }
    loader->permanent = loader->of_jdk || !vm->unloads;
    if (loader->object && !map_put(&classes->by_loader, loader->object, (uint32_t)classes->loaders.count))
        return false;
    uintptr_t klass = vm_word(vm, data + vm->at.data_klasses);
    for (; klass && !classes_find(classes, klass); klass = vm_word(vm, klass + vm->at.klass_next)) {
        if (!add_class(classes, vm, klass))
            return false;
    }
    return true;
}

bool classes_load(struct classes *classes, const struct vm *vm)
{
    /* A second pointer at half the pace would meet the first in a ring, which only a wrong offset can make. */
    uintptr_t data = vm_word(vm, vm->at.the_first_loader_data), behind = data;
    while (data) {
        if (!add_loader(classes, vm, data))
            return false;
        if (classes->loaders.count % 2 == 0)
            behind = vm_word(vm, behind + vm->at.data_next);
        data = vm_word(vm, data + vm->at.data_next);
        if (data == behind)
            break;
    }
    return true;
}

void classes_release(struct classes *classes)
{
    pool_release(&classes->classes);
    pool_release(&classes->loaders);
    map_release(&classes->by_klass);
    map_release(&classes->by_name);
    map_release(&classes->by_loader);
}

size_t classes_resident(const struct classes *classes)
{
    return pool_resident(&classes->classes) + pool_resident(&classes->loaders) +
           pool_resident(&classes->by_klass.slots) + pool_resident(&classes->by_name.slots) +
           pool_resident(&classes->by_loader.slots);
}

const struct classes_class *classes_find(const struct classes *classes, uintptr_t klass)
{
    uint32_t id = map_get(&classes->by_klass, klass);
    return id ? classes_at(classes, id - 1) : NULL;
}

const struct classes_loader *classes_find_loader(const struct classes *classes, uintptr_t object)
{
    uint32_t id = map_get(&classes->by_loader, object);
    return id ? (const struct classes_loader *)classes->loaders.items + id - 1 : NULL;
}

uintptr_t classes_named(const struct classes *classes, struct klass_symbol name)
{
    uint32_t id = map_get(&classes->by_name, key_of(name));
    return id ? classes_at(classes, id - 1)->klass : 0;
}

bool classes_can_unload(const struct classes *classes, uintptr_t klass)
{
    const struct classes_class *class = classes_find(classes, klass);
    return class && !classes_loader_of(classes, class)->permanent;
}

void classes_note_running(struct classes *classes, const struct vm *vm, uintptr_t klass)
{
    const struct classes_class *class = classes_find(classes, klass);
    if (!class || class->namesake)
        return;
    struct classes_loader *loader = classes_loader_of(classes, class);
    if (loader->permanent || !loader->object || loader->namesakes * 2 > loader->defined)
        return;
    /* The JVM makes up a new name for each lambda and each accessor of reflection. */
    struct klass_symbol symbol = klass_symbol(vm, klass);
    char name[NAMES_SIZE];
    klass_name(vm, klass, name);
    loader->permanent = !wire_is_jdk_class(name) && !memmem(symbol.text, symbol.length, "+0x", 3);
}
