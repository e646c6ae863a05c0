#include "agent/layout/types.h"

enum {
    SUPERS_MAX = 1024,
    /* The layout helper of an array has a byte each for its tag, header size, element type and element shift. */
    HELPER_TAG_SHIFT = 30,
    HELPER_TAG_REFERENCES = 2,
    HELPER_HEADER_SHIFT = 16,
    ELEMENT_SHIFT_MAX = 3,
};

/* The archive of class data sharing has objects of classes that nobody has loaded yet. */
static bool is_archived(const struct vm *vm, uintptr_t klass)
{
    return klass >= vm_word(vm, vm->at.the_archive_start) && klass < vm_word(vm, vm->at.the_archive_end) &&
           klass_symbol(vm, klass).length > 0;
}

static bool add_fields(struct types *types, uintptr_t klass, struct type *type)
{
    const struct vm *vm = types->vm;
    uintptr_t declarer = klass;
    for (int depth = 0; declarer && depth < SUPERS_MAX; depth++, declarer = klass_super(vm, declarer)) {
        for (struct klass_fields each = klass_fields(vm, declarer); klass_next_field(&each);) {
            if (each.is_static || !each.is_reference || (uint64_t)each.offset + vm->reference_size > type->size)
                continue;
            uint32_t label = rules_field(types->classes, types->labels, klass, declarer, &each);
            if (!label)
                continue;
            struct types_field *field = pool_add(&types->fields, 1, sizeof *field);
            if (!field)
                return false;
            *field = (struct types_field){each.offset, label};
            type->field_count++;
        }
    }
    return true;
}

static uint32_t text_of(struct types *types, uintptr_t klass)
{
    char name[NAMES_SIZE];
    klass_name(types->vm, klass, name);
    return labels_add_text(types->labels, name);
}

uint32_t types_class_label(struct types *types, uintptr_t klass)
{
    return labels_add(types->labels, (struct label){.text = text_of(types, klass), .kind = WIRE_LINK_CLASS});
}

const struct type *types_load(struct types *types, uintptr_t klass)
{
    const struct vm *vm = types->vm;
    if (!classes_find(types->classes, klass) && !is_archived(vm, klass))
        return NULL;
    int32_t helper = klass_helper(vm, klass);
    struct type type = {.first_field = (uint32_t)types->fields.count, .is_array = helper < 0};
    if (type.is_array) {
        type.size = (uint32_t)helper >> HELPER_HEADER_SHIFT & 0xff;
        type.element_shift = (uint8_t)helper;
        type.has_elements = (uint32_t)helper >> HELPER_TAG_SHIFT == HELPER_TAG_REFERENCES;
    } else {
        type.size = (uint32_t)helper & ~7U;
        type.role = (uint8_t)rules_role(vm, klass);
    }
    if (type.size < vm->header_size + (type.is_array ? 4 : 0) || type.element_shift > ELEMENT_SHIFT_MAX ||
        (type.has_elements && 1U << type.element_shift != vm->reference_size))
        return NULL;
    type.name = text_of(types, klass);
    if (classes_can_unload(types->classes, klass)) {
        type.mirror = klass_mirror(vm, klass);
        type.class_label = types_class_label(types, klass);
    }
    struct type *entry = add_fields(types, klass, &type) ? pool_add(&types->types, 1, sizeof *entry) : NULL;
    if (!entry || !map_put(&types->by_klass, klass, (uint32_t)types->types.count)) {
        types->labels->failed = true;
        return NULL;
    }
    *entry = type;
    return entry;
}

const struct type *types_of(struct types *types, uintptr_t object)
{
    const struct vm *vm = types->vm;
    return memory_room(vm->heap, object) >= vm->header_size ? types_get(types, vm_klass(vm, object)) : NULL;
}

enum rules_role types_role(struct types *types, uintptr_t object)
{
    const struct type *type = types_of(types, object);
    return type ? (enum rules_role)type->role : ROLE_NONE;
}

size_t types_resident(const struct types *types)
{
    return pool_resident(&types->types) + pool_resident(&types->fields) + pool_resident(&types->by_klass.slots);
}

void types_release(struct types *types)
{
    pool_release(&types->types);
    pool_release(&types->fields);
    map_release(&types->by_klass);
}
