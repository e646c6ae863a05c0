/*
 * An object's references are numbered: its class, its fields or elements, and then those that its role adds. A read
 * that fills its edges gives the number of the next one as its position.
 */
#include "agent/layout/reader.h"

#include "agent/layout/chunk.h"

/* One read. */
struct visit {
    struct reader *reader;
    struct heap_place place;
    struct heap_object *object;
    uint64_t number; /* of the next reference that `is_due` counts */
};

bool reader_open(struct reader *reader)
{
    reader->types = (struct types){.vm = &reader->vm, .classes = &reader->classes, .labels = &reader->labels};
    reader->element = labels_add(&reader->labels, (struct label){.kind = WIRE_LINK_ELEMENT});
    reader->variable = labels_add(&reader->labels, (struct label){.kind = WIRE_LINK_LOCAL});
    if (!classes_load(&reader->classes, &reader->vm))
        return false;
    objects_open(&reader->objects, &reader->vm, &reader->classes);
    return true;
}

/* Counts a reference, and says whether this read should give it. */
static bool is_due(struct visit *visit)
{
    struct heap_object *object = visit->object;
    if (visit->number++ < visit->place.position || object->next)
        return false;
    if (object->edge_count == HEAP_EDGES_MAX)
        object->next = visit->number - 1;
    return !object->next;
}

static void add(struct visit *visit, uintptr_t target, uint32_t label)
{
    if (target)
        visit->object->edges[visit->object->edge_count++] = (struct heap_edge){target, label};
}

/* HotSpot keeps the loader of a class that this one extends or uses, whether or not their loaders know each other. */
static void read_dependencies(struct visit *visit, uintptr_t klass)
{
    struct reader *reader = visit->reader;
    const struct vm *vm = &reader->vm;
    const struct classes_class *class = classes_find(&reader->classes, klass);
    if (!class || classes_loader_of(&reader->classes, class)->of_jdk)
        return;
    uint32_t count = 0;
    uintptr_t resolved = klass_resolved(vm, klass, &count);
    for (uint32_t i = 0; i <= count; i++) {
        uintptr_t used = i < count ? vm_word(vm, resolved + i * 8ULL) : klass_super(vm, klass);
        const struct classes_class *other = classes_find(&reader->classes, used);
        if (other && other->loader != class->loader && !classes_loader_of(&reader->classes, other)->permanent &&
            is_due(visit))
            add(visit, klass_mirror(vm, used), types_class_label(&reader->types, used));
    }
}

static void read_mirror(struct visit *visit)
{
    struct reader *reader = visit->reader;
    const struct vm *vm = &reader->vm;
    uintptr_t mirror = visit->place.object, klass = memory_get(vm->heap, mirror + vm->mirror_klass, 8);
    bool loaded = classes_find(&reader->classes, klass) && klass_mirror(vm, klass) == mirror;
    read_dependencies(visit, klass);
    if (loaded && !classes_can_unload(&reader->classes, klass))
        return; /* the rest are roots */
    uintptr_t references = loaded ? klass_references(vm, klass) : 0;
    if (references && is_due(visit))
        add(visit, references, rules_call_sites(vm, &reader->labels, klass, false));
    if (klass_static_references(vm, klass) == 0)
        return;
    for (struct klass_fields each = klass_fields(vm, klass); klass_next_field(&each);) {
        uintptr_t target = each.is_static && each.is_reference && is_due(visit) ? vm_field(vm, mirror, each.offset) : 0;
        if (target)
            add(visit, target, rules_static(&reader->labels, klass, &each, false));
    }
}

static void read_loader(struct visit *visit, uint32_t class_name)
{
    struct reader *reader = visit->reader;
    const struct classes_loader *loader = classes_find_loader(&reader->classes, visit->place.object);
    uintptr_t klass = vm_klass(&reader->vm, visit->place.object);
    if (!klass_extends(&reader->vm, klass, "jdk/internal/loader/BuiltinClassLoader"))
        visit->object->defined = 1 + (loader ? loader->defined : 0);
    if (!loader || loader->permanent)
        return;
    uint32_t label = labels_add(&reader->labels, (struct label){.text = class_name, .kind = WIRE_LINK_LOADER});
    for (uint32_t i = 0; i < loader->count && !visit->object->next; i++) {
        if (is_due(visit))
            add(visit, klass_mirror(&reader->vm, classes_at(&reader->classes, loader->first + i)->klass), label);
    }
}

/* The value of a ThreadLocal or a ClassValue starts a path of its own. */
static void read_entry(struct visit *visit, uintptr_t key, uint32_t value_offset, struct label label)
{
    struct reader *reader = visit->reader;
    uintptr_t value = vm_field(&reader->vm, visit->place.object, value_offset);
    if (!value || !is_due(visit))
        return;
    label.text = keys_use(&reader->keys, key);
    label.flags = LABEL_ROOT;
    add(visit, value, labels_add(&reader->labels, label));
}

static void read_chunk(struct visit *visit, uint32_t fixed)
{
    struct reader *reader = visit->reader;
    uint64_t first = visit->number, slot = visit->place.position > first ? visit->place.position - first : 0;
    while (!visit->object->next) {
        uintptr_t target = chunk_next(&reader->objects, &reader->classes, visit->place.object, fixed, &slot);
        visit->number = first + slot - 1;
        if (!target)
            return;
        if (is_due(visit))
            add(visit, target, reader->variable);
    }
}

static void read_role(struct visit *visit, struct type type)
{
    struct reader *reader = visit->reader;
    const struct objects *objects = &reader->objects;
    uintptr_t address = visit->place.object;
    switch ((enum rules_role)type.role) {
    case ROLE_MIRROR:
        read_mirror(visit);
        break;
    case ROLE_LOADER:
        read_loader(visit, type.name);
        break;
    case ROLE_CLASS_VALUE:
        keys_want(&reader->keys, address);
        /* fall through */
    case ROLE_THREAD_LOCAL:
        keys_offer(&reader->keys, &reader->labels, address, visit->place.position ? 0 : visit->place.label);
        break;
    case ROLE_THREAD_LOCAL_ENTRY: {
        struct label root = labels_get(&reader->labels, visit->place.root);
        uint32_t thread = root.kind == WIRE_LINK_THREAD ? root.text : 0;
        read_entry(visit, vm_field(&reader->vm, address, objects->referent), objects->thread_local_value,
                   (struct label){.thread = thread, .kind = WIRE_LINK_THREAD_LOCAL, .tier = TIER_THREAD});
        break;
    }
    case ROLE_CLASS_VALUE_ENTRY: {
        uintptr_t key = objects_class_value(objects, address);
        keys_want(&reader->keys, key);
        read_entry(visit, key, objects->class_value_value,
                   (struct label){.kind = WIRE_LINK_CLASS_VALUE, .tier = TIER_JVM});
        break;
    }
    case ROLE_CLOJURE_VAR:
        if (is_due(visit)) {
            struct heap_edge edge = objects_clojure_var(objects, &reader->labels, address);
            add(visit, edge.target, edge.label);
        }
        break;
    case ROLE_STACK_CHUNK:
        read_chunk(visit, type.size);
        break;
    case ROLE_DIRECT_BUFFER:
        objects_direct_buffer(objects, address, visit->object);
        break;
    case ROLE_THREAD:
    case ROLE_NONE:
        break;
    }
}

static uint64_t size_of(const struct reader *reader, const struct type *type, uintptr_t address, uint64_t length)
{
    const struct vm *vm = &reader->vm;
    uint64_t size = type->size + (length << type->element_shift);
    if (type->role == ROLE_MIRROR)
        size = memory_get(vm->heap, address + vm->mirror_size, 4) * 8;
    else if (type->role == ROLE_STACK_CHUNK)
        size = chunk_size(&reader->objects, address, type->size);
    return (size + vm->alignment - 1) & ~(vm->alignment - 1ULL);
}

bool reader_read(void *context, const struct heap_place *place, struct heap_object *object)
{
    struct reader *reader = context;
    const struct vm *vm = &reader->vm;
    uintptr_t address = place->object;
    uint64_t room = memory_room(vm->heap, address);
    const struct type *type = room >= vm->header_size ? types_get(&reader->types, vm_klass(vm, address)) : NULL;
    uint64_t length = type && type->is_array && room >= type->size ? memory_peek(address + vm->header_size, 4) : 0;
    uint64_t size = type ? size_of(reader, type, address, length) : 0;
    if (!type || size < type->size || size > room)
        return false;

    object->class_name = type->name;
    object->size = size;
    object->defined = 0;
    object->direct_address = object->direct_size = 0;
    struct heap_edge *edge = object->edges, *full = edge + HEAP_EDGES_MAX;
    if (type->mirror && place->position == 0)
        *edge++ = (struct heap_edge){type->mirror, type->class_label};
    uint64_t count = type->has_elements ? length : type->field_count, i = place->position ? place->position - 1 : 0;
    if (type->has_elements) {
        for (uintptr_t slot = address + type->size + i * vm->reference_size; i < count && edge < full; i++) {
            *edge = (struct heap_edge){vm_load(vm, slot), reader->element};
            edge += edge->target != 0;
            slot += vm->reference_size;
        }
    } else {
        const struct types_field *fields = reader->types.fields.items;
        for (; i < count && edge < full; i++) {
            struct types_field field = fields[type->first_field + i];
            *edge = (struct heap_edge){vm_load(vm, address + field.offset), field.label};
            edge += edge->target != 0;
        }
    }
    object->edge_count = (size_t)(edge - object->edges);
    object->next = i < count ? i + 1 : 0;
    if (type->role)
        read_role(&(struct visit){reader, *place, object, 1 + count}, *type);
    return true;
}

size_t reader_resident(const struct reader *reader)
{
    return classes_resident(&reader->classes) + types_resident(&reader->types) +
           pool_resident(&reader->keys.names.slots);
}

void reader_release(struct reader *reader)
{
    labels_release(&reader->labels);
    map_release(&reader->keys.names);
    types_release(&reader->types);
    classes_release(&reader->classes);
    vm_release(&reader->vm);
}
