/* What the walk needs of each class that has instances, worked out when it meets the first. */
#ifndef AGENT_LAYOUT_TYPES_H
#define AGENT_LAYOUT_TYPES_H

#include "agent/layout/rules.h"

struct types_field {
    uint32_t offset, label;
};

struct type {
    uintptr_t mirror;     /* if the class can be unloaded, so that its instances keep it; else 0 */
    uint32_t class_label; /* for that reference */
    uint32_t name;        /* a text */
    uint32_t size;        /* of an instance, or of an array's header */
    uint32_t first_field, field_count;
    uint8_t role; /* an enum rules_role */
    uint8_t element_shift;
    bool is_array, has_elements; /* that are references */
};

/*
 * Set the three pointers, and zero the rest. It must be settled which classes are permanent. When memory is short, the
 * labels are marked as failed.
 */
struct types {
    const struct vm *vm;
    const struct classes *classes;
    struct labels *labels;
    struct pool types, fields;
    struct map by_klass; /* to an index plus 1 */
};

const struct type *types_load(struct types *types, uintptr_t klass);

/* NULL if that is no Klass. It may move at the next call. */
static inline const struct type *types_get(struct types *types, uintptr_t klass)
{
    uint32_t id = map_get(&types->by_klass, klass);
    return id ? (const struct type *)types->types.items + id - 1 : types_load(types, klass);
}

/* The same for any address. */
const struct type *types_of(struct types *types, uintptr_t object);

/* ROLE_NONE if there is no object. */
enum rules_role types_role(struct types *types, uintptr_t object);

/* The label of a reference to a class that can be unloaded. */
uint32_t types_class_label(struct types *types, uintptr_t klass);

size_t types_resident(const struct types *types);
void types_release(struct types *types);

#endif
