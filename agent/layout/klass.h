/* Reads a Klass, which is HotSpot's own description of a class. A bad address gives zeros and empty names. */
#ifndef AGENT_LAYOUT_KLASS_H
#define AGENT_LAYOUT_KLASS_H

#include "agent/base/names.h"
#include "agent/layout/vm.h"

/* A name in HotSpot's spelling and memory. No zero ends it. */
struct klass_symbol {
    const char *text;
    size_t length;
};

bool klass_symbol_is(struct klass_symbol symbol, const char *text);

/* Such as java/lang/String, or [B. */
struct klass_symbol klass_symbol(const struct vm *vm, uintptr_t klass);

/* Such as java.lang.String, or byte[]. */
void klass_name(const struct vm *vm, uintptr_t klass, char name[NAMES_SIZE]);

/* The same, followed by a dot and a field or method. */
void klass_member_name(const struct vm *vm, uintptr_t klass, struct klass_symbol member, char name[NAMES_SIZE]);

/* Positive for the size of an instance, give or take its low bits. Negative for an array, which it describes. */
int32_t klass_helper(const struct vm *vm, uintptr_t klass);

uintptr_t klass_super(const struct vm *vm, uintptr_t klass);

/* Whether it is or extends the class of that name, in HotSpot's spelling. */
bool klass_extends(const struct vm *vm, uintptr_t klass, const char *name);

/* Its java.lang.Class, or 0 while it has none. */
uintptr_t klass_mirror(const struct vm *vm, uintptr_t klass);

/* The array that holds the targets of its call sites and its resolved constants, or 0. */
uintptr_t klass_references(const struct vm *vm, uintptr_t klass);

/* The classes that its code has resolved: the address of `count` Klass pointers, of which some are 0. */
uintptr_t klass_resolved(const struct vm *vm, uintptr_t klass, uint32_t *count);

/* The Klass that declares a Method, and the method's name. */
uintptr_t klass_of_method(const struct vm *vm, uintptr_t method, struct klass_symbol *name);

/* Goes through the fields that one class declares, and those that HotSpot has added to it. */
struct klass_fields {
    struct klass_symbol name, signature;
    uint32_t offset; /* in an instance, or in the java.lang.Class if it is static */
    bool is_static, is_reference;

    const struct vm *vm;
    uintptr_t constants, at, end;
};

struct klass_fields klass_fields(const struct vm *vm, uintptr_t klass);
bool klass_next_field(struct klass_fields *fields);

/* How many of its static fields are references. */
uint32_t klass_static_references(const struct vm *vm, uintptr_t klass);

/* Of an instance field, which may be inherited. 0 if there is none. */
uint32_t klass_field_offset(const struct vm *vm, uintptr_t klass, const char *name);

#endif
